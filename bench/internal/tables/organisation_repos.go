package tables

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/repo"
)

// The size of each generated repository.
const generatedFiles, functionsPerFile = 80, 12

// generatedRepo is a Go module of one package.
type generatedRepo struct {
	name      string
	functions []generatedFunction
}

type generatedFunction struct {
	name  string
	words []string
}

func (r *generatedRepo) pick(random *rand.Rand) generatedFunction {
	return r.functions[random.IntN(len(r.functions))]
}

// generateOrganisation writes libraries, a fifth of all, and then services that each
// use the first library and two others. All take their names and comments from the
// words of a real repository, each as often as it occurs there.
func generateOrganisation(dir string, model *repo.Repo, random *rand.Rand) ([]*generatedRepo, error) {
	words, err := wordsOf(model)
	if err != nil {
		return nil, err
	}
	const libraries = organisationSize / 5
	var repos []*generatedRepo
	for i := range organisationSize {
		r, uses := &generatedRepo{name: fmt.Sprintf("library%d", i)}, []*generatedRepo(nil)
		if i >= libraries {
			others := random.Perm(libraries - 1)
			r.name, uses = fmt.Sprintf("service%d", i), []*generatedRepo{repos[0], repos[1+others[0]], repos[1+others[1]]}
		}
		for name, text := range r.generate(uses, words, random) {
			file := filepath.Join(dir, r.name, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(text), 0o644)); err != nil {
				return nil, err
			}
		}
		repos = append(repos, r)
	}
	return repos, nil
}

var plainWord = regexp.MustCompile(`[A-Z]?[a-z]{3,12}`)

func wordsOf(r *repo.Repo) ([]string, error) {
	const enough, fewest = 500_000, 50
	var words []string
	distinct := map[string]bool{}
	for _, file := range r.Files {
		text, _ := os.ReadFile(r.Path(file)) // one that cannot be read has no words
		if !strings.Contains(" .go .ts .rs ", " "+filepath.Ext(file)+" ") || len(words) > enough {
			continue
		}
		for _, word := range plainWord.FindAllString(string(text), -1) {
			words, distinct[strings.ToLower(word)] = append(words, strings.ToLower(word)), true
		}
	}
	if len(distinct) < fewest {
		return nil, fmt.Errorf("%s has too few words to name functions with; give a larger repository", r.Name)
	}
	return words, nil
}

// generate returns the module's files. Each function calls three of its own module and
// one of a library, and each file calls the first function of each library.
func (r *generatedRepo) generate(uses []*generatedRepo, words []string, random *rand.Rand) map[string]string {
	some := func(n int) []string {
		chosen := make([]string, n)
		for i := range chosen {
			chosen[i] = words[random.IntN(len(words))]
		}
		return chosen
	}
	for taken := map[string]bool{}; len(r.functions) < generatedFiles*functionsPerFile; {
		f := generatedFunction{words: some(3)}
		for _, word := range f.words {
			f.name += strings.ToUpper(word[:1]) + word[1:]
		}
		if !taken[f.name] {
			taken[f.name], r.functions = true, append(r.functions, f)
		}
	}
	files := map[string]string{"sextant.toml": "", "go.mod": "module example.com/" + r.name + "\n\ngo 1.22\n"}
	head := "package " + r.name + "\n"
	for _, library := range uses {
		files["go.mod"] += fmt.Sprintf("\nrequire example.com/%[1]s v1.0.0\n\nreplace example.com/%[1]s => ../%[1]s\n", library.name)
		head += fmt.Sprintf("\nimport \"example.com/%s\"\n", library.name)
	}
	for i := range generatedFiles {
		var b strings.Builder
		b.WriteString(head)
		for _, library := range uses {
			fmt.Fprintf(&b, "\nvar _ = %s.%s(0)\n", library.name, library.functions[0].name)
		}
		for _, f := range r.functions[i*functionsPerFile:][:functionsPerFile] {
			fmt.Fprintf(&b, "\n// %s %s.\nfunc %s(n int) int {\n", f.name, strings.Join(some(10), " "), f.name)
			for range 3 {
				fmt.Fprintf(&b, "\tn += %s(n) // %s\n", r.pick(random).name, strings.Join(some(4), " "))
			}
			if len(uses) > 0 {
				library := uses[random.IntN(len(uses))]
				fmt.Fprintf(&b, "\tn += %s.%s(n)\n", library.name, library.pick(random).name)
			}
			b.WriteString("\treturn n\n}\n")
		}
		files[fmt.Sprintf("%s%d.go", some(1)[0], i)] = b.String()
	}
	return files
}
