package python

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
	"github.com/sextant-nav/sextant/internal/lang/python/project"
)

var _ lang.Tester = language{}

// RunsWhole goes by the names that pytest and unittest collect.
func (language) RunsWhole(f *fact.File) bool { return extract.IsTestFile(f.Path) }

// Launchers returns nothing: a script has no entry point but its top level.
func (language) Launchers(lang.Repository, lang.Symbol) []string { return nil }

// runner is how the tests under one folder are run.
type runner struct {
	dir, launcher, program string
	// renames is set where pytest is told to collect other names than the usual.
	renames bool
}

// TestCommands names a test only where it is sure to be collected under that name, and else its file.
func (language) TestCommands(repo lang.Repository, tests []lang.Symbol, grain lang.Grain) []lang.Command {
	var runs lang.Groups[runner, string]
	runners := map[string]runner{}
	for _, t := range tests {
		files := collectors(repo, t)
		for _, file := range files {
			dir := path.Dir(file)
			if _, known := runners[dir]; !known {
				runners[dir] = runnerOf(repo, dir)
			}
			r := runners[dir]
			selector := strings.TrimPrefix(file, r.dir+"/")
			switch {
			case grain == lang.ByProject:
				runs.Add(r)
				continue
			case r.program == djangoRunner:
				selector = project.Dotted(project.Stem(selector))
			case grain == lang.ByFolder && dir != r.dir && path.Base(file) != "tests.py": // that name is collected only when given
				selector = path.Dir(selector)
			case grain == lang.ByTest && !r.renames && len(files) == 1 && file == t.Path() && isCollected(t):
				selector += "::" + strings.Join(t.ID.Segments(), "::")
			}
			if strings.HasPrefix(selector, "-") || strings.HasPrefix(selector, "@") {
				selector = "./" + selector
			}
			runs.Add(r, selector)
		}
	}
	var commands []lang.Command
	for _, r := range runs.Keys {
		commands = append(commands, lang.Command{Dir: r.dir, Args: append(strings.Fields(r.launcher+r.program), widest(runs.Values[r])...)})
	}
	return commands
}

// widest drops the selectors that another covers.
func widest(selectors []string) []string {
	given, seen := map[string]bool{}, map[string]bool{}
	for _, s := range selectors {
		given[s] = true
	}
	return slices.DeleteFunc(selectors, func(s string) bool {
		file, _, named := strings.Cut(s, "::")
		covered := seen[s] || named && given[file]
		for dir := path.Dir(file); dir != "." && path.Base(file) != "tests.py"; dir = path.Dir(dir) {
			covered = covered || given[dir]
		}
		seen[s] = true
		return covered
	})
}

// collectors returns the files in which a test runs: its own, and those of the classes that may inherit it.
func collectors(repo lang.Repository, t lang.Symbol) []string {
	var files []string
	if extract.IsTestFile(t.Path()) {
		files = append(files, t.Path())
	}
	if t.Owner == "" {
		return files
	}
	for classes, i := []string{t.Owner.Name()}, 0; i < len(classes); i++ {
		for _, file := range repo.Paths(index.Spellings, classes[i]) {
			f := repo.File(file)
			if f == nil || f.Language != extract.Language {
				continue
			}
			for _, s := range f.Sites {
				if s.Name != classes[i] || s.Role != fact.RoleExtends {
					continue
				}
				if extract.IsTestFile(file) {
					files = append(files, file) // the test's own again, if it holds an heir
				}
				if heir := classAround(f, s.Start).Name; !slices.Contains(classes, heir) {
					classes = append(classes, heir)
				}
			}
		}
	}
	return files
}

// isCollected reports whether pytest knows a test by its own name path.
func isCollected(t lang.Symbol) bool {
	for i := t.Parent; i != fact.TopLevel; i = t.File.Decls[i].Parent {
		class := lang.DeclOf(t.File, i)
		isCase := func(base *fact.Site) bool { return base.Name == "TestCase" }
		if !strings.HasPrefix(class.Name, "Test") && !slices.ContainsFunc(lang.HeritageSites(class), isCase) {
			return false
		}
	}
	return t.Is(fact.TestCase)
}

const djangoRunner = "python manage.py test"

// launchers run a program in the environment that a lock file describes.
var launchers = []struct{ lock, prefix string }{
	{"uv.lock", "uv run "}, {"poetry.lock", "poetry run "}, {"pdm.lock", "pdm run "}, {"Pipfile.lock", "pipenv run "},
}

// runnerOf returns pytest in the nearest folder that has a manifest, or Django's
// own runner for a site that does not set pytest up.
func runnerOf(repo lang.Repository, dir string) runner {
	r := runner{program: "python -m pytest"}
	has := func(name string) bool { return repo.Tree != nil && repo.Tree.Has(path.Join(dir, name)) }
	setUp, site := false, ""
	for ; ; dir = path.Dir(dir) {
		for _, name := range project.PytestConfigs {
			text := repo.Read(path.Join(dir, name))
			setUp = setUp || bytes.Contains(text, []byte("pytest"))
			r.renames = r.renames || bytes.Contains(text, []byte("python_classes")) || bytes.Contains(text, []byte("python_functions"))
		}
		if setUp = setUp || has("conftest.py"); site == "" && has(project.Manage) && bytes.Contains(repo.Read(path.Join(dir, project.Manage)), []byte("DJANGO")) {
			site = dir
		}
		if r.dir == "" && (dir == "." || has("setup.py") || slices.ContainsFunc(project.PytestConfigs, has) || has("requirements.txt") && !has("__init__.py") && !isTestFolder(dir)) {
			r.dir = dir
		}
		for _, l := range launchers {
			if r.launcher == "" && has(l.lock) {
				r.launcher = l.prefix
			}
		}
		if dir == "." {
			break
		}
	}
	if site != "" && !setUp {
		r.dir, r.program = site, djangoRunner
	}
	return r
}

func isTestFolder(dir string) bool { return strings.HasPrefix(path.Base(dir), "test") }
