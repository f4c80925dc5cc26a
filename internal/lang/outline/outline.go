// Package outline is the languages for which Sextant has no compiler.
//
// Those with a grammar have a query, which gives their declarations. For the
// others declarations are guessed from keywords and indentation. In both, a use
// is known by its name only, and answers say so, until the user names a language
// server or imports a SCIP index.
package outline

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
)

type language struct {
	name       string
	extensions []string
	// level is what syntax alone gives.
	level   lang.Level
	extract func(*fact.File)
	// container, if set, replaces a file's path in its IDs.
	container func(path string) string
}

// Extend returns a language of this package that claims further extensions, and
// any other language as it is.
func Extend(l lang.Language, extensions []string) lang.Language {
	ours, ok := l.(*language)
	if !ok {
		return l
	}
	extended := *ours
	extended.extensions = slices.Concat(ours.extensions, extensions)
	return &extended
}

func (l *language) Name() string { return l.name }

func (l *language) Version() int { return 1 }

func (l *language) Claims(file string) lang.Claim {
	for _, extension := range l.extensions {
		if strings.HasSuffix(file, extension) {
			return lang.Source
		}
	}
	return lang.Unclaimed
}

// interpreters run the scripts of a language. TypeScript's servers take a file by its
// extension, so JavaScript that has none is a language of its own.
var interpreters = map[string][]string{
	"elixir": {"elixir"}, "groovy": {"groovy"}, "julia": {"julia"}, "lua": {"lua", "luajit"}, "perl": {"perl"}, "php": {"php"},
	"r": {"Rscript"}, "ruby": {"ruby"}, "node-script": {"node", "nodejs", "bun", "deno", "tsx", "ts-node"},
}

// Interpreters implements [lang.Scripted].
func (l *language) Interpreters() []string { return interpreters[l.name] }

// Level implements [lang.Limited]. A place's Detail is the level that a resolver gives it.
func (l *language) Level(place fact.Place) lang.Level {
	if place.Detail != "" {
		return lang.Level(place.Detail)
	}
	return l.level
}

// byNameOnly is why a site is undecided where nothing can be asked.
func (l *language) byNameOnly() string {
	return fmt.Sprintf("%s is known by name only; for more, import a SCIP index or set languages.%[1]s.server in your own sextant.toml", l.name)
}

type layout struct {
	*language
	root     string
	host     *lang.Host
	settings config.Language
	resolver lang.Level
	inputs   string
}

func (l *language) Survey(tree lang.Tree, host *lang.Host) lang.Layout {
	out := &layout{language: l, root: tree.Root(), host: host, settings: host.Settings.Languages[l.name]}
	switch server := out.settings.Server; {
	case len(server) > 0:
		out.resolver, out.inputs = lang.Served, fact.Hash(append([]string{path.Base(server[0]), out.settings.ServerOptions}, server[1:]...)...)
	case slices.Contains(host.Imported, l.name):
		out.resolver = lang.Imported
	}
	return out
}

func (l *layout) Projects() []lang.Project {
	return []lang.Project{{Root: ".", Build: strings.Join(l.settings.Server, " ")}}
}

func (l *layout) Place(file string) (fact.Place, bool) {
	place := fact.Place{Project: ".", Container: file, Inputs: l.inputs, Detail: string(l.resolver)}
	if l.container != nil {
		place.Container = l.container(file)
	}
	return place, true
}

// Extract leaves Surface empty: with no knowledge of the language's rules, any
// edit may change what a resolver said of any other file.
func (l *layout) Extract(f *fact.File) {
	if l.extract(f); f.Place.Detail == "" {
		tags.LeaveUndecided(f, l.byNameOnly())
	} else {
		f.Provides, f.Needs = []string{l.name}, []string{l.name}
	}
}
