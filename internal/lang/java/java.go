// Package java is Java, by Eclipse's language server and by scip-java.
//
// Sextant describes the sources to both as one compilation, with the libraries
// that the manifests list, and lets neither run the build. So nothing is written
// into the repository, an unbuilt checkout works, and a missing library costs only
// the names that come from it. The limits of this: generated sources count only
// where git would list them, annotation processors don't run, and two modules
// that declare a class of one name share its symbols.
package java

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
)

const (
	languageName = "java"
	// defaultPackage is the container of a file that names no package.
	defaultPackage = "default"
	// sample is the Detail of the place of a file that is a test's data, and no program's.
	sample = "sample"
)

type language struct{}

// New returns the language.
func New() lang.Language { return language{} }

func (language) Name() string { return languageName }

func (language) Version() int { return 2 }

func (language) Claims(file string) lang.Claim {
	switch name := path.Base(file); {
	case path.Ext(name) == ".java" && name != "module-info.java":
		return lang.Source
	case name == "pom.xml", isGradle(name), path.Ext(name) == ".jar" && strings.HasPrefix(path.Base(path.Dir(file)), "lib"):
		return lang.Manifest
	}
	return lang.Unclaimed
}

func isGradle(name string) bool {
	return name == "build.gradle" || name == "build.gradle.kts" || strings.HasSuffix(name, ".versions.toml")
}

// Level implements [lang.Limited].
func (language) Level(place fact.Place) lang.Level {
	if place.Detail == sample {
		return lang.Outline
	}
	return lang.Exact
}

type layout struct {
	tree lang.Tree
	host *lang.Host
	// sources are the files that are compiled, and roots the folders at which their packages start.
	sources, roots []string
	manifests      []string
	inputs         string
	libraries      libraries
}

func (l language) Survey(tree lang.Tree, host *lang.Host) lang.Layout {
	out := &layout{tree: tree, host: host}
	for _, file := range tree.Files() {
		if l.Claims(file) == lang.Manifest {
			data, _ := tree.Read(file) // one that cannot be read lists no library
			out.manifests, out.inputs = append(out.manifests, file), fact.Hash(out.inputs, file, string(data))
		}
	}
	// A repository in another language is spared the server, where its only Java is its tests' data.
	isOwn := func(file string) bool {
		return l.Claims(file) == lang.Source && (conventionalRoot().MatchString(file) || !testData().MatchString(file))
	}
	if !slices.ContainsFunc(tree.Files(), isOwn) {
		return out
	}
	folders := map[string]bool{}
	for _, file := range tree.Files() {
		if l.Claims(file) != lang.Source || resources().MatchString(file) {
			continue
		}
		if out.sources = append(out.sources, file); !folders[path.Dir(file)] {
			folders[path.Dir(file)], out.roots = true, append(out.roots, rootOf(tree, file))
		}
	}
	slices.Sort(out.roots)
	out.roots = slices.Compact(out.roots)
	return out
}

var (
	conventionalRoot = tags.Pattern(`^((?:.*?/)?src/[^/]+/java)/`)
	resources        = tags.Pattern(`(^|/)src/[^/]+/resources/`)
	testData         = tags.Pattern(`(^|/)(tests?|testdata|fixtures|__fixtures__)/`)
	packageClause    = tags.Pattern(`(?m)^\s*package\s+([\w.]+)\s*;`)
)

// rootOf returns the folder at which a file's package starts.
func rootOf(tree lang.Tree, file string) string {
	if m := conventionalRoot().FindStringSubmatch(file); m != nil {
		return m[1]
	}
	data, _ := tree.Read(file) // then its own folder will do
	dir := path.Dir(file)
	if m := packageClause().FindSubmatch(config.DecodeText(data)); m != nil {
		if root, ok := strings.CutSuffix("/"+dir, "/"+strings.ReplaceAll(string(m[1]), ".", "/")); ok {
			return path.Join(".", root)
		}
	}
	return dir
}

// Projects has the roots in Build, since a server that has others must be replaced.
func (l *layout) Projects() []lang.Project {
	p := lang.Project{Root: "."}
	if len(l.roots) > 0 {
		p.Build = "sources in " + strings.Join(l.roots, ", ")
	}
	return []lang.Project{p}
}

func (l *layout) Place(file string) (fact.Place, bool) {
	if _, compiled := slices.BinarySearch(l.sources, file); !compiled {
		return fact.Place{Project: ".", Container: file, Detail: sample}, true
	}
	return fact.Place{Project: ".", Container: file, Inputs: l.inputs}, true
}
