// Package source reads what syntax alone says of a Go file: its declarations,
// with the shapes of their types, and the sites that use names.
//
// It follows the scopes inside the file, so that a local variable gives no site
// and sites that must mean the same share one question. It sees no other file.
// So it cannot tell a conversion from a call, nor a field's name from a map's
// key, and it takes a package's name from its import path; a compiler corrects
// all three.
package source

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
)

// What syntax knows of a Go site.
const (
	// Qualified follows the name of an imported package.
	Qualified = fact.Private << iota
	// Key is the key in a composite literal that may be a struct's.
	Key
	// Indexed is f in f[x](): a generic function, or else not what is called.
	Indexed
	// Niladic is called with no arguments.
	Niladic
)

// Selects reports whether the meaning of a site depends on the type of an
// expression, and not on scopes alone.
func Selects(s *fact.Site) bool { return s.Is(Key) || s.Is(fact.Member) && !s.Is(Qualified) }

// extractor holds the state of one walk over a file.
type extractor struct {
	f         *fact.File
	container string
	piece     *piece
	imports   imports
	scope     scope
	sharing   sharing
	// redeclared holds the predeclared names that the file declares at its top.
	redeclared map[string]bool
	minted     map[fact.ID]int

	// around is the declaration being walked: it names the types inside it.
	around fact.ID
	// holder is set while around is a variable or a field.
	holder bool
	// depth counts the function bodies that the walk is in.
	depth  int
	bodies fact.Spans
}

// Extract fills in f, whose Path, Place and Source are set. The Detail of the
// place lists, split by spaces, further paths by which the package is imported.
func Extract(f *fact.File) {
	pieces, broken := parse(f.Source)
	x := &extractor{f: f, minted: map[fact.ID]int{}}
	f.Broken = broken
	for i := range pieces {
		x.piece = &pieces[i]
		x.readComments()
		x.readFileScope()
	}
	slices.SortFunc(f.Comments, byStart)

	header := HeaderOf(f)
	f.Test, f.Generated = IsTest(f.Path), header.Generated
	x.container = header.Container(f)
	x.sharing = newSharing(f, header, x.imports.dots)
	for i := range pieces {
		x.piece = &pieces[i]
		for _, d := range x.piece.decls {
			x.declaration(d)
		}
	}
	f.Surface = x.surface(header)
	f.Structure = header.Constraint.String()
	x.link(header)
}

func byStart(a, b fact.Span) int { return a.Start - b.Start }

// offset keeps within the piece: the parser makes up the ends of unfinished nodes.
func (x *extractor) offset(p token.Pos) int {
	return max(x.piece.span.Start, min(int(p-x.piece.base), x.piece.span.End))
}

func (x *extractor) span(n ast.Node) fact.Span {
	start := x.offset(n.Pos())
	return fact.NewSpan(start, max(start, x.offset(n.End())))
}

func (x *extractor) readComments() {
	for _, group := range x.piece.comments {
		for _, c := range group.List {
			x.f.Comments = append(x.f.Comments, x.commentSpan(c))
		}
	}
}

// commentSpan measures in the source, since a comment's Text has lost its
// carriage returns.
func (x *extractor) commentSpan(c *ast.Comment) fact.Span {
	start := x.offset(c.Pos())
	rest := x.f.Source[start:x.piece.span.End]
	if strings.HasPrefix(rest, "//") {
		line, _, _ := strings.Cut(rest, "\n")
		return fact.NewSpan(start, start+len(strings.TrimSuffix(line, "\r")))
	}
	if end := strings.Index(rest[min(2, len(rest)):], "*/"); end >= 0 {
		return fact.NewSpan(start, start+end+len("/**/"))
	}
	return fact.NewSpan(start, x.piece.span.End)
}

// readFileScope notes the names that hold throughout the file.
func (x *extractor) readFileScope() {
	note := func(name *ast.Ident) {
		if Unsited(name.Name) {
			if x.redeclared == nil {
				x.redeclared = map[string]bool{}
			}
			x.redeclared[name.Name] = true
		}
	}
	for _, d := range x.piece.decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			if d.Recv == nil {
				note(d.Name)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch spec := spec.(type) {
				case *ast.ImportSpec:
					x.importSpec(spec)
				case *ast.TypeSpec:
					note(spec.Name)
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						note(name)
					}
				}
			}
		}
	}
}

// link says whose changes bear on the file. Tests see their package, but it
// does not see them.
func (x *extractor) link(header Header) {
	f := x.f
	key := func(importPath string) string { return shape.Language + ":" + importPath }
	own := key(path.Dir(f.Path) + "/")
	f.Needs = append(f.Needs, own)
	switch {
	case header.Constraint.Ignored():
	case header.externalTest(f.Path):
		f.Provides = []string{own + "_test"}
		f.Needs = append(f.Needs, own+"test", own+"_test")
	case f.Test:
		f.Provides = []string{own + "test"}
		f.Needs = append(f.Needs, own+"test")
	default:
		f.Provides = []string{own, key(f.Place.Container)}
		for other := range strings.FieldsSeq(f.Place.Detail) {
			f.Provides = append(f.Provides, key(other))
		}
	}
	if slices.ContainsFunc(f.Decls, func(d fact.Decl) bool { return IsBorrower(&d) }) {
		f.Needs = append(f.Needs, Borrows)
	}
	for i := range f.Decls {
		if id, ok := Renamed(&f.Decls[i]); ok {
			f.Needs = append(f.Needs, AliasOf(id))
		}
	}
	for _, i := range f.Imports {
		if strings.HasPrefix(i.Module, ".") {
			f.Needs = append(f.Needs, key(path.Join(path.Dir(f.Path), i.Module)+"/"))
		} else {
			f.Needs = append(f.Needs, key(i.Module))
		}
	}
}

// Borrows is the key, provided by no file, that the files with a borrower need.
// A dependency's methods have no facts by which to find the types that get them.
const Borrows = shape.Language + ":<dependencies' methods>"

// IsBorrower reports whether a declaration is of a type that embeds, renames or
// is defined by one that may be of another package.
func IsBorrower(d *fact.Decl) bool {
	if !d.Kind.IsType() {
		return false
	}
	_, own, _ := d.ID.Split()
	return slices.ContainsFunc(shape.Parse(d.Shape).Args, func(base shape.Term) bool {
		id, named := base.Pointee().Named()
		_, container, _ := id.Split()
		return named && container != own
	})
}

// AliasOf returns the key, provided by no file, that the files need in which a type is [Renamed].
func AliasOf(typ fact.ID) string { return shape.Language + ":<alias of> " + string(typ) }

// Renamed returns the type of its own package that a declaration is an alias of, or
// of a pointer to. Methods can be declared on such an alias, and are the type's.
func Renamed(d *fact.Decl) (fact.ID, bool) {
	if !d.Kind.IsType() || !strings.HasPrefix(d.Shape, shape.Alias) {
		return "", false
	}
	id, named := shape.Parse(d.Shape).Args[0].Pointee().Named()
	_, own, _ := d.ID.Split()
	_, container, _ := id.Split()
	return id, named && container == own
}

// Declarations returns what a file of a dependency declares.
func Declarations(name, importPath, text string) []fact.Decl {
	f := &fact.File{Path: name, Place: fact.Place{Container: importPath}, Source: text}
	Extract(f)
	return f.Decls
}
