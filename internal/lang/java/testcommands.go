package java

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
)

// RunsWhole implements [lang.Tester]. Runners go by annotations.
func (language) RunsWhole(*fact.File) bool { return false }

// Launchers implements [lang.Tester]. Java's tests call main, and don't launch it.
func (language) Launchers(lang.Repository, lang.Symbol) []string { return nil }

// TestCommands implements [lang.Tester], with one command for each of Maven's
// builds or Gradle's projects.
func (language) TestCommands(repo lang.Repository, tests []lang.Symbol, grain lang.Grain) []lang.Command {
	var builds lang.Groups[build, string]
	for _, test := range tests {
		for _, class := range runners(repo, test) {
			if b, ok := buildOf(repo, class.Path()); ok {
				if filter := filterOf(class, grain); !slices.Contains(builds.Values[b], filter) {
					builds.Add(b, filter)
				}
			}
		}
	}
	var commands []lang.Command
	for _, b := range builds.Keys {
		commands = append(commands, b.command(builds.Values[b]))
	}
	return commands
}

// runners returns the classes under whose names a test runs: its own, and those that may inherit it.
func runners(repo lang.Repository, test lang.Symbol) []lang.Symbol {
	classes := []lang.Symbol{lang.DeclOf(test.File, test.Parent)}
	for i := 0; i < len(classes) && repo.Stored != nil; i++ {
		for _, file := range repo.Paths(index.Spellings, classes[i].Name) {
			f := repo.File(file)
			if f == nil || f.Language != languageName {
				continue
			}
			for s := range f.SitesNamed(classes[i].Name) {
				if s.Role == fact.RoleExtends || s.Role == fact.RoleImplements {
					classes = lang.Distinct(append(classes, lang.DeclOf(f, f.Around(s.Start))))
				}
			}
		}
	}
	return classes
}

// filterOf selects a class with those nested in it. It is empty to select all. It names no
// method: Maven's default runner takes only the first of a class, and fails on a class with none.
func filterOf(class lang.Symbol, grain lang.Grain) string {
	if grain == lang.ByProject || class.Kind == fact.Module {
		return ""
	}
	_, container, _ := class.ID.Split()
	return strings.TrimPrefix(container+".", defaultPackage+".") + class.ID.Segments()[0] + "*"
}

// build is where a test is run from.
type build struct {
	dir string
	// program is Maven, Gradle or a wrapper of one. task is a Gradle project's, and empty for Maven.
	program, task string
}

// buildOf runs Maven from the outermost pom that has the test's as a module,
// so that the modules which a test needs are built.
func buildOf(repo lang.Repository, file string) (b build, ok bool) {
	has := func(dir string, names ...string) bool {
		return repo.Tree != nil && slices.ContainsFunc(names, func(name string) bool { return repo.Tree.Has(path.Join(dir, name)) })
	}
	project := ""
	for dir := file; dir != "."; {
		switch dir = path.Dir(dir); {
		case project == "" && has(dir, "pom.xml") && (!ok || listsModule(repo, dir, b.dir)):
			b, ok = build{dir: dir, program: "mvn"}, true
		case project == "" && !ok && has(dir, "build.gradle", "build.gradle.kts"):
			project = dir
			b, ok = build{dir: dir, program: "gradle", task: ":test"}, true
		}
		if project != "" && has(dir, "settings.gradle", "settings.gradle.kts") {
			within := strings.TrimPrefix(strings.TrimPrefix(project+"/", dir+"/"), "./")
			b.dir, b.task = dir, ":"+strings.ReplaceAll(within, "/", ":")+"test"
			break
		}
	}
	if ok && has(b.dir, b.program+"w") {
		b.program = "./" + b.program + "w"
	}
	return b, ok
}

var moduleElement = tags.Pattern(`<(?:module|subproject)>\s*([^<\s]+)`)

// listsModule reports whether the pom in a folder builds that in another.
func listsModule(repo lang.Repository, dir, module string) bool {
	return slices.ContainsFunc(moduleElement().FindAllSubmatch(repo.Read(path.Join(dir, "pom.xml")), -1), func(m [][]byte) bool {
		return path.Join(dir, strings.TrimSuffix(string(m[1]), "pom.xml")) == module
	})
}

// command runs the tests that the filters select. An empty filter selects all.
func (b build) command(filters []string) lang.Command {
	if slices.Contains(filters, "") {
		filters = nil
	}
	if b.task != "" {
		args := []string{b.program, b.task}
		for _, filter := range filters {
			args = append(args, "--tests", filter)
		}
		return lang.Command{Dir: b.dir, Args: args}
	}
	args := []string{b.program, "test"}
	if len(filters) > 0 {
		args = append(args, "-Dtest="+strings.Join(filters, ","), "-Dsurefire.failIfNoSpecifiedTests=false")
	}
	return lang.Command{Dir: b.dir, Args: args}
}
