package tables

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/contender"
)

// question is one row of a file of questions: its text, a tab, and the right
// answers as path:Name with spaces between them.
type question struct {
	text    string
	answers []string
}

// questions returns those about a repository, which are in a file named after its folder.
func (b *Bench) questions(s *Subject) ([]question, error) {
	name := filepath.Join(b.Questions, s.Name+".tsv")
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there are no questions about %s: write %s, or give --questions", s.Name, name)
	}
	var questions []question
	for line := range strings.Lines(string(data)) {
		if text, answers, ok := strings.Cut(line, "\t"); ok && !strings.HasPrefix(text, "#") {
			questions = append(questions, question{text, strings.Fields(answers)})
		}
	}
	if err == nil && len(questions) == 0 {
		err = fmt.Errorf("%s holds no questions: a line is a question, a tab and its answers", name)
	}
	return questions, err
}

// found is a result of search.
type found struct{ ID, Name, Path string }

func (q question) accepts(f found) bool {
	return slices.Contains(q.answers, f.Path+":"+f.Name[strings.LastIndexAny(f.Name, ".:")+1:])
}

// search returns the first page of a search, and whether an embedder ranked it.
func (q question) search(ctx context.Context, sextant *contender.Sextant) (results []found, embedded bool, err error) {
	out, err := sextant.Run(ctx, "search", "--json", "--", q.text)
	if err != nil {
		return nil, false, err
	}
	var answer struct {
		Results  []found
		Embedded bool
	}
	err = json.Unmarshal([]byte(out), &answer)
	return answer.Results, answer.Embedded, err
}

// eachQuestioned calls measure for each repository, with a Sextant that has no
// index yet. Unless it is told to index, it starts no compiler.
func (b *Bench) eachQuestioned(ctx context.Context, measure func(*Subject, *contender.Sextant, []question) error) error {
	for _, s := range b.Subjects {
		questions, err := b.questions(s)
		if err != nil {
			return err
		}
		sextant, err := b.sextant(ctx, s.Repo)
		if err != nil {
			return err
		}
		b.say("%s: %d questions", s.Name, len(questions))
		sextant.Env = append(sextant.Env, "SEXTANT_NO_DAEMON=1")
		if b.Resolved {
			_, err = sextant.Run(ctx, "index")
		}
		if err == nil {
			err = measure(s, sextant, questions)
		}
		if sextant.Close(); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	return nil
}
