package rust

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
)

var (
	_ lang.Packager  = language{}
	_ lang.Publisher = language{}
)

func (language) Requirements(repo lang.Repository, file string, text []byte) ([]lang.Requirement, error) {
	if path.Base(file) != cargo.ManifestName {
		return nil, errors.ErrUnsupported
	}
	return cargo.Requirements(file, text, repo.Read)
}

// Module returns the file: the modules written inside it go with it.
func (language) Module(file string) string { return file }

// linker follows paths through the modules that have files.
type linker struct {
	// files holds the file of each module, and dependencies the key of each crate
	// that a package's manifest lists.
	files        map[string]string
	dependencies map[[2]string]string
}

var standardCrates = lexical.SetOf("std core alloc proc_macro test")

func (language) Linker(repo lang.Repository, required []lang.Requirement) func(*fact.File) []lang.Link {
	return newLinker(repo, required).links
}

func newLinker(repo lang.Repository, required []lang.Requirement) *linker {
	l := &linker{files: map[string]string{}, dependencies: map[[2]string]string{}}
	for _, e := range repo.Sources(extract.Language) {
		l.files[e.Place.Container] = e.Path
	}
	for _, r := range required {
		l.dependencies[[2]string{path.Dir(r.Manifest), cargo.CrateName(r.Name)}] = r.Name
	}
	return l
}

// links covers the use items, and the paths in code that start at a crate, which need none.
func (l *linker) links(f *fact.File) []lang.Link {
	var links []lang.Link
	seen := map[string]bool{}
	add := func(link lang.Link) {
		key := link.Name
		if link.ForTests || lang.DeclOf(f, f.Around(link.Span.Start)).IsTest() {
			key += " in tests"
		}
		if link.Origin != "" && !seen[key] {
			seen[key], links = true, append(links, link)
		}
	}
	s := token.Scan(f.Source)
	for _, i := range f.Imports {
		link := l.link(f, i, true)
		attributes, _ := s.AttributesBefore(s.ItemStart(importKeyword(s, s.At(i.Span.Start))))
		link.ForTests = slices.ContainsFunc(attributes, func(r token.Range) bool { return strings.ReplaceAll(s.Join(r), " ", "") == "cfg(test)" })
		add(link)
	}
	for i := 0; i < s.Len(); i++ {
		if s.Text(i) == "use" {
			i = s.Find(token.Range{From: i, To: s.Len()}, ";")
		} else if s.Kind(i) == token.Word && s.Text(i+1) == "::" && s.Text(i-1) != "::" && s.Text(i-1) != "$" {
			start, names := i, []string{s.Name(i)}
			for ; s.Text(i+1) == "::" && s.Kind(i+2) == token.Word; i += 2 {
				names = append(names, s.Name(i+2))
			}
			add(l.link(f, fact.Import{Module: strings.Join(names, "::"), Span: s.Extent(token.Range{From: start, To: i + 1})}, false))
		}
	}
	return links
}

// importKeyword returns the "use" or "extern" of the import around a token.
func importKeyword(s *token.Stream, i int) int {
	for i > 0 && s.Text(i) != "use" && s.Text(i) != "extern" {
		i--
	}
	return i
}

// link returns what a path leads to. It has no Origin if that is a name in scope.
func (l *linker) link(f *fact.File, i fact.Import, isUse bool) lang.Link {
	link := lang.Link{Import: i}
	names := strings.Split(i.Module, "::")
	here := moduleAt(f, i.Span.Start)
	module := here
	switch first, dependency := names[0], l.dependencies[[2]string{f.Place.Project, names[0]}]; {
	case first == "crate":
		module, names = crateOf(here), names[1:]
	case first == "self" || first == "super":
		for ; len(names) > 0 && (names[0] == "self" || names[0] == "super"); names = names[1:] {
			if end := strings.LastIndex(module, "::"); names[0] == "super" && end >= 0 {
				module = module[:end]
			}
		}
	case l.files[here+"::"+first] != "":
	case l.files[first] != "" && (dependency != "" || len(l.dependencies) == 0 || strings.HasPrefix(here, first+"/")):
		module, names = first, names[1:]
	case dependency != "":
		link.Origin, link.Name = lang.External, dependency
		return link
	case standardCrates[first] && (isUse || first == "std"):
		link.Origin, link.Name = lang.Standard, strings.Join(names[:min(2, len(names))], "::")
		return link
	case isUse && len(l.dependencies) == 0 && first == strings.ToLower(first) && !declares(f, first):
		link.Origin, link.Name = lang.External, first
		return link
	default:
		return link
	}
	module = strings.Join(append([]string{module}, names...), "::")
	for l.files[module] == "" && strings.Contains(module, "::") {
		module = module[:strings.LastIndex(module, "::")]
	}
	if link.Name = l.files[module]; link.Name != "" {
		own := f.Place.Container
		link.Origin, link.Weak = lang.Internal, strings.HasPrefix(own, module+"::")
	}
	return link
}

func declares(f *fact.File, name string) bool {
	for i := range f.Decls {
		if f.Decls[i].Name == name {
			return true
		}
	}
	return false
}

// moduleAt returns the path of the innermost module around an offset.
func moduleAt(f *fact.File, offset int) string {
	inner := ""
	for i := f.Around(offset); i != fact.TopLevel; i = f.Decls[i].Parent {
		if f.Decls[i].Kind == fact.Module {
			inner = "::" + f.Decls[i].Name + inner
		}
	}
	return f.Place.Container + inner
}

func crateOf(module string) string {
	name, _, _ := strings.Cut(module, "::")
	return name
}

func (language) Publishes(repo lang.Repository) func(lang.Symbol) bool {
	return func(sym lang.Symbol) bool { return isPublic(repo, sym) }
}

// isPublic is true in a library for what is in public modules, and for what a
// `pub use` names or may take from a private one.
func isPublic(repo lang.Repository, sym lang.Symbol) bool {
	_, module, _ := sym.ID.Split()
	if !isLibrary(repo, crateOf(module)) {
		return false
	}
	name := sym.ID.Segments()[0]
	for end := strings.LastIndex(module, "::"); end >= 0; end = strings.LastIndex(module, "::") {
		parent, own := module[:end], module[end+2:]
		for _, declared := range repo.Declared(fact.NewID(extract.Language, parent, own)) {
			if !declared.Is(fact.Exported) && !isReexported(repo, name, name) && !isReexported(repo, own, own+"::*") {
				return false
			}
		}
		module = parent
	}
	return true
}

// isLibrary reports whether a crate has no main function and is no test or example.
func isLibrary(repo lang.Repository, crate string) bool {
	return !strings.Contains(crate, "/") && len(repo.Declared(fact.NewID(extract.Language, crate, "main"))) == 0
}

// isReexported reports whether a `pub use` spells a name, in a path that has the text.
func isReexported(repo lang.Repository, name, text string) bool {
	for _, file := range repo.Paths(index.Spellings, name) {
		f := repo.File(file)
		if f == nil || f.Language != extract.Language {
			continue
		}
		for _, statement := range strings.Split(f.Source, "pub use ")[1:] {
			if statement, _, _ = strings.Cut(statement, ";"); strings.Contains(statement, text) {
				return true
			}
		}
	}
	return false
}
