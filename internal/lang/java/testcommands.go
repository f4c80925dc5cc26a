package java

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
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
		b, ok := buildOf(repo, test.Path())
		if !ok {
			continue
		}
		_, container, _ := test.ID.Split()
		segments := test.ID.Segments()
		filter := strings.TrimPrefix(container+".", defaultPackage+".") + segments[0]
		switch {
		case grain == lang.ByProject || test.Kind == fact.Module:
			filter = ""
		case len(segments) > 2 || grain != lang.ByTest || !test.Is(fact.TestCase):
			filter += "*" // with its nested classes
		case b.gradle != "":
			filter += "." + test.Name
		default:
			filter += "#" + test.Name
		}
		if !slices.Contains(builds.Values[b], filter) {
			builds.Add(b, filter)
		}
	}
	var commands []lang.Command
	for _, b := range builds.Keys {
		commands = append(commands, b.command(builds.Values[b]))
	}
	return commands
}

// build is where a test is run from.
type build struct {
	dir string
	// gradle is the program, and task the project's; both are empty for Maven.
	gradle, task string
}

// buildOf runs Maven from the outermost pom, so that the modules which a test needs are built.
func buildOf(repo lang.Repository, file string) (b build, ok bool) {
	has := func(dir string, names ...string) bool {
		return repo.Tree != nil && slices.ContainsFunc(names, func(name string) bool { return repo.Tree.Has(path.Join(dir, name)) })
	}
	project := ""
	for dir := file; dir != "."; {
		switch dir = path.Dir(dir); {
		case project == "" && has(dir, "pom.xml"):
			b, ok = build{dir: dir}, true
		case project == "" && !ok && has(dir, "build.gradle", "build.gradle.kts"):
			project = dir
			b, ok = build{dir: dir, gradle: "gradle", task: ":test"}, true
		}
		if project != "" && has(dir, "settings.gradle", "settings.gradle.kts") {
			within := strings.TrimPrefix(strings.TrimPrefix(project+"/", dir+"/"), "./")
			b.dir, b.task = dir, ":"+strings.ReplaceAll(within, "/", ":")+"test"
			break
		}
	}
	if b.gradle != "" && has(b.dir, "gradlew") {
		b.gradle = "./gradlew"
	}
	return b, ok
}

// command runs the tests that the filters select. An empty filter selects all.
func (b build) command(filters []string) lang.Command {
	if slices.Contains(filters, "") {
		filters = nil
	}
	if b.gradle != "" {
		args := []string{b.gradle, b.task}
		for _, filter := range filters {
			args = append(args, "--tests", filter)
		}
		return lang.Command{Dir: b.dir, Args: args}
	}
	args := []string{"mvn", "test"}
	if len(filters) > 0 {
		args = append(args, "-Dtest="+strings.Join(filters, ","), "-Dsurefire.failIfNoSpecifiedTests=false")
	}
	return lang.Command{Dir: b.dir, Args: args}
}
