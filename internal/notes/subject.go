// Package notes writes a repository as a folder of linked Markdown notes: one for
// each package and main type.
//
// A note has a generated part between two markers. All else in the file is the
// user's, and is never dropped: it follows a subject that moves, and stays behind
// when one is deleted. Without a model the generated part is a function of the index.
//
// A model's summaries are kept in the folder by a digest of their subject's source.
// That makes a run resumable, spares asking again for what has not changed, and
// tells when a summary is stale. Subjects and digests come from syntax alone, so
// that staleness never waits for a compiler.
//
// A package here is a folder with sources other than tests, in any language, and a
// type's methods are those in its folder.
package notes

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// Subject is what a note is about.
type Subject struct {
	// ID is a type's symbol ID, or the [PackageID] of a folder.
	ID     string
	Folder string
	// Type is the zero Symbol for a package.
	Type lang.Symbol
	// Digest changes with the subject's source, and with nothing else: not with its place.
	Digest string

	files []*fact.File
	// parts are a type's methods, or a package's top-level declarations.
	parts []lang.Symbol
	// fields are a type's other members.
	fields []lang.Symbol
}

const packagePrefix = "package "

// PackageID returns the ID of a folder as a subject.
func PackageID(folder string) string { return packagePrefix + folder }

// IsPackage reports whether the subject is a package, and not a type.
func (s *Subject) IsPackage() bool { return s.Type.Decl == nil }

// Name is what the subject is called: a type's name, or a package's folder.
func (s *Subject) Name() string {
	if s.IsPackage() {
		return s.Folder
	}
	return s.Type.Name
}

func (s *Subject) kind() string {
	if s.IsPackage() {
		return "package"
	}
	return string(s.Type.Kind)
}

// SubjectsOf returns the package that a folder's files make, and then all its
// types. The files must be in the order of their paths. Tests make no package.
func SubjectsOf(folder string, files []*fact.File) []*Subject {
	files = slices.DeleteFunc(slices.Clone(files), func(f *fact.File) bool { return f == nil || f.Test })
	if len(files) == 0 {
		return nil
	}
	whole := &Subject{ID: PackageID(folder), Folder: folder, files: files}
	subjects, named := []*Subject{whole}, map[string][]*Subject{}
	var members []lang.Symbol
	var contents []string
	for _, f := range files {
		contents = append(contents, path.Base(f.Path), f.Hash)
		for i := range f.Decls {
			sym := lang.DeclOf(f, i)
			switch segments := sym.ID.Segments(); {
			case sym.IsTest() || sym.Is(fact.Local|fact.Closure) || sym.Kind == fact.Impl || sym.Kind == fact.Module || sym.Name == "_" || strings.HasPrefix(sym.Name, "<"):
			case sym.Kind.IsType() && !f.Generated && (len(segments) == 1 || sym.Parent != fact.TopLevel && f.Decls[sym.Parent].Kind == fact.Module):
				if whole.parts = append(whole.parts, sym); !slices.ContainsFunc(named[sym.Name], func(s *Subject) bool { return s.Type.ID == sym.ID }) {
					s := &Subject{ID: string(sym.ID), Folder: folder, Type: sym, files: []*fact.File{f}}
					subjects, named[sym.Name] = append(subjects, s), append(named[sym.Name], s)
				}
			case len(segments) == 1:
				whole.parts = append(whole.parts, sym)
			default:
				members = append(members, sym)
			}
		}
	}
	for _, member := range members {
		segments := member.ID.Segments()
		if s := ownerOf(member, named[segments[len(segments)-2]]); s != nil {
			s.adopt(member)
		}
	}
	whole.Digest = fact.Hash(contents...)
	for _, s := range subjects[1:] {
		var texts []string
		for _, sym := range s.declarations() {
			texts = append(texts, sym.File.Text(sym.Doc), sym.File.Text(sym.Span))
		}
		s.Digest = fact.Hash(texts...)
	}
	return subjects
}

// ownerOf picks among the types with the name of a member's owner: the one in its
// container or, since a method may be in another module than its type, the only one.
func ownerOf(member lang.Symbol, namesakes []*Subject) *Subject {
	language, container, _ := member.ID.Split()
	for _, s := range namesakes {
		if l, c, _ := s.Type.ID.Split(); l == language && (c == container || len(namesakes) == 1 && member.Kind == fact.Method) {
			return s
		}
	}
	return nil
}

func (s *Subject) adopt(member lang.Symbol) {
	if !member.Kind.IsCode() {
		s.fields = append(s.fields, member)
		return
	}
	if s.parts = append(s.parts, member); !slices.Contains(s.files, member.File) {
		s.files = append(s.files, member.File)
	}
}

// declarations returns those that hold all of the subject's code, each part of it once.
func (s *Subject) declarations() []lang.Symbol {
	if s.IsPackage() {
		return s.parts
	}
	all := []lang.Symbol{s.Type}
	for _, method := range s.parts {
		if method.File != s.Type.File || !s.Type.Span.Covers(method.Span) {
			all = append(all, method)
		}
	}
	return all
}
