package ingest

import (
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/resolve"
)

// guesses are the verdicts from indexes that stand only where no server answers.
type guesses struct {
	mu      sync.Mutex
	answers map[string]resolve.Answer
	// first holds each file's [resolve.Answer.First].
	first map[string]map[int]lang.Verdict
}

func newGuesses() *guesses {
	return &guesses{answers: map[string]resolve.Answer{}, first: map[string]map[int]lang.Verdict{}}
}

// take moves an answer's provisional verdicts to g; all of them if it is unverified.
func (g *guesses) take(a resolve.Answer) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(a.First) > 0 {
		g.first[a.File.Path] = a.First
	}
	for i, v := range a.Verdicts {
		if !v.Provisional && a.Unverified == "" {
			continue
		}
		kept, ok := g.answers[a.File.Path]
		if !ok {
			kept = resolve.Answer{File: a.File, Verdicts: map[int]lang.Verdict{}, Unverified: a.Unverified}
			g.answers[a.File.Path] = kept
		}
		if a.Unverified != "" {
			v.Same = ""
		}
		if kept.Verdicts[i].State != fact.Resolved {
			kept.Verdicts[i] = v
		}
		delete(a.Verdicts, i)
	}
}

// question returns the one about a file's pending sites, with what indexes know of them.
func (g *guesses) question(f *fact.File) resolve.Question {
	q := resolve.PendingIn(f)
	q.First, q.Same = g.first[f.Path], map[int]string{}
	for i, v := range g.answers[f.Path].Verdicts {
		if v.Same != "" {
			q.Same[i] = "scip " + v.Same
		}
	}
	return q
}

func (g *guesses) list() []resolve.Answer {
	answers := make([]resolve.Answer, 0, len(g.answers))
	for _, a := range g.answers {
		answers = append(answers, a)
	}
	return answers
}
