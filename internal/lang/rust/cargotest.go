package rust

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
)

var _ lang.Tester = language{}

// RunsWhole is true for the files of test crates, whose tests a macro may declare.
func (language) RunsWhole(f *fact.File) bool {
	return extract.SettingOf(f).Test && slices.ContainsFunc(f.Sites, func(s fact.Site) bool {
		return s.In == fact.TopLevel && s.Role == fact.RoleCall
	})
}

// Launchers returns the test crates of a program's package, for which cargo builds it.
func (language) Launchers(repo lang.Repository, entry lang.Symbol) []string {
	var files []string
	_, crate, name := entry.ID.Split()
	if kind, _ := targetOf(crate); name != "main" || kind != "" && kind != cargo.Binary {
		return nil
	}
	for _, e := range repo.Sources(extract.Language) {
		if kind, _ := targetOf(e.Place.Container); kind == cargo.Test && e.Place.Project == entry.File.Place.Project {
			files = append(files, e.Path)
		}
	}
	return files
}

// targetOf reads a container of the form "package/kind/name". A package's library
// and its first program have a plain name, and so no kind.
func targetOf(container string) (kind cargo.TargetKind, name string) {
	crate, _, _ := strings.Cut(crateOf(container), "@")
	parts := strings.Split(crate, "/")
	if len(parts) == 3 && slices.Contains([]cargo.TargetKind{cargo.Binary, cargo.Test, cargo.Example, cargo.Bench}, cargo.TargetKind(parts[1])) {
		return cargo.TargetKind(parts[1]), parts[2]
	}
	return "", ""
}

// targetNames returns cargo's name for each target, by its package's folder, its kind and
// its name in an ID, which has "_" for "-".
func targetNames(tree lang.Tree) map[[3]string]string {
	names := map[[3]string]string{}
	if tree == nil {
		return names
	}
	for _, p := range cargo.Packages(tree, tree.Files()) {
		for _, t := range p.Targets {
			_, inID, _ := fact.NewID(extract.Language, cargo.CrateName(t.Name), "main").Split()
			names[[3]string{p.Dir, string(t.Kind), inID}] = t.Name
		}
	}
	return names
}

// TestCommands runs cargo in each package's folder. Tests are picked by their
// paths, as filters: a macro may have made several of one function.
func (language) TestCommands(repo lang.Repository, tests []lang.Symbol, grain lang.Grain) []lang.Command {
	type run struct{ dir, target string }
	var runs lang.Groups[run, string]
	spelled := targetNames(repo.Tree)
	for _, t := range tests {
		_, module, name := t.ID.Split()
		r := run{dir: t.File.Place.Project}
		if kind, target := targetOf(module); kind != "" && grain != lang.ByProject {
			r.target = "--" + string(kind) + "=" + cmp.Or(spelled[[3]string{r.dir, string(kind), target}], target)
		}
		_, filter, _ := strings.Cut(module+"::", "::")
		if t.Name != lang.ModuleName && grain == lang.ByTest {
			filter += name
		}
		if !slices.Contains(runs.Values[r], filter) {
			runs.Add(r, filter)
		}
	}
	var commands []lang.Command
	for _, r := range runs.Keys {
		args := []string{"cargo", "test"}
		if r.target != "" {
			args = append(args, r.target)
		}
		if filters := runs.Values[r]; grain != lang.ByProject && !slices.Contains(filters, "") {
			args = append(append(args, "--"), filters...)
		}
		commands = append(commands, lang.Command{Dir: r.dir, Args: args})
	}
	return commands
}
