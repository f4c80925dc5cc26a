// Package deps describes the types of dependencies, for the joins that must work
// from facts alone.
//
// It reads a dependency's source itself. A language server and a SCIP index tell
// different things of a dependency, and facts must not depend on which was asked.
package deps

import (
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/golang/modules"
	"github.com/sextant-nav/sextant/internal/lang/golang/shape"
	"github.com/sextant-nav/sextant/internal/lang/golang/source"
)

// Reader reads the dependencies of one root. It is safe for concurrent use.
type Reader struct {
	root *modules.Root
	// packages holds a function that returns the *outline for each folder.
	packages sync.Map
	// descriptions holds the result of Describe for each ID.
	descriptions sync.Map
}

// NewReader returns a reader that has read nothing yet.
func NewReader(root *modules.Root) *Reader { return &Reader{root: root} }

// outline is what a package declares.
type outline struct {
	decls map[fact.ID]entry
	// methods are by the ID of their type.
	methods map[fact.ID][]shape.Method
	// required holds the names of the methods of its interfaces.
	required map[string]bool
	// embedders are by the ID of the type that they embed.
	embedders map[fact.ID][]fact.ID
}

// entry is the part of a declaration that descriptions need.
type entry struct {
	kind     fact.Kind
	shape    string
	abstract bool
}

// Kind returns what an ID declares, if its package can be found and has it.
func (r *Reader) Kind(id fact.ID) (fact.Kind, bool) {
	e, ok := r.outlineOf(id).decls[id]
	return e.kind, ok
}

// Declaration is like [Reader.Kind], but for a member that its type gets from
// another by which it is defined, returns the ID in that other.
func (r *Reader) Declaration(id fact.ID) (fact.ID, fact.Kind, bool) {
	for range longestChain {
		if kind, ok := r.Kind(id); ok {
			return id, kind, true
		}
		_, _, namePath := id.Split()
		_, member, ok := strings.Cut(namePath, ".")
		header := shape.Parse(r.outlineOf(id).decls[fact.ID(strings.TrimSuffix(string(id), "."+member))].shape)
		if !ok || header.Head != shape.Defined && header.Head != shape.Alias {
			break
		}
		base, named := header.Args[0].Named()
		if !named {
			break
		}
		id = base + "." + fact.ID(member)
	}
	return "", "", false
}

func (r *Reader) outlineOf(id fact.ID) *outline {
	_, importPath, _ := id.Split()
	pkg, ok := r.root.Locate(importPath)
	if !ok {
		return &outline{}
	}
	read, ok := r.packages.Load(pkg.Abs)
	if !ok {
		read, _ = r.packages.LoadOrStore(pkg.Abs, sync.OnceValue(func() *outline { return r.read(pkg.Abs, importPath) }))
	}
	return read.(func() *outline)()
}

// read takes the files of the default build.
func (r *Reader) read(dir, importPath string) *outline {
	o := &outline{decls: map[fact.ID]entry{}, methods: map[fact.ID][]shape.Method{}, required: map[string]bool{}, embedders: map[fact.ID][]fact.ID{}}
	build := r.root.Env().Build
	for _, name := range modules.Sources(dir) {
		if source.IsTest(name) || !build.Includes(source.ReadHeader(name, "").Constraint) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		text := strings.TrimPrefix(string(data), fact.BOM)
		if err == nil && build.Includes(source.ReadHeader(name, text).Constraint) {
			o.add(name, importPath, text)
		}
	}
	return o
}

func (o *outline) add(name, importPath, text string) {
	for _, d := range source.Declarations(name, importPath, source.Outline(text)) {
		if _, again := o.decls[d.ID]; again || !d.Is(fact.Exported) && !d.Kind.IsType() && d.Kind != fact.Method {
			continue
		}
		o.decls[d.ID] = entry{d.Kind, d.Shape, d.Is(fact.Abstract)}
		if d.Kind == fact.Struct || d.Kind == fact.Interface {
			for _, base := range shape.Parse(d.Shape).Args {
				if id, ok := base.Pointee().Named(); ok {
					o.embedders[id] = append(o.embedders[id], d.ID)
				}
			}
		}
		if d.Kind == fact.Method {
			o.methods[d.Owner] = append(o.methods[d.Owner], shape.Method{Name: d.Name, Signature: d.Shape})
			o.required[d.Name] = o.required[d.Name] || d.Is(fact.Abstract)
		}
	}
}

// Describe returns the descriptions that joins need of a type or a method: its
// own, those of the types that lend it methods, and those of the aliases in
// their signatures. For a method it has its promotions too. The result is shared.
func (r *Reader) Describe(id fact.ID) []fact.Decl {
	if known, ok := r.descriptions.Load(id); ok {
		return known.([]fact.Decl)
	}
	d := describer{Reader: r, seen: map[fact.ID]bool{}}
	switch e, ok := r.outlineOf(id).decls[id]; {
	case id == shape.ErrorType || id == shape.ErrorType+".Error":
		d.decls = ErrorDecls()
	case !ok:
		return nil
	case e.kind == fact.Method:
		owner := id[:strings.LastIndexByte(string(id), '.')]
		method := described(id, e)
		method.Owner = owner
		d.decls = append(d.decls, method)
		d.addType(owner)
		d.decls = append(d.decls, r.outlineOf(id).promotions(owner, id)...)
	default:
		d.addType(id)
	}
	r.descriptions.Store(id, d.decls)
	return d.decls
}

// promotions returns the other names of a method, one for each exported type of its
// package that gets it by embedding. Each is an alias whose Shape is the method's ID.
func (o *outline) promotions(owner, method fact.ID) []fact.Decl {
	var aliases []fact.Decl
	name, types := method.Name(), []fact.ID{owner}
	for i := 0; i < len(types); i++ {
		for _, heir := range o.embedders[types[i]] {
			id := heir + "." + fact.ID(name)
			if _, hides := o.decls[id]; hides || slices.Contains(types, heir) {
				continue
			}
			if types = append(types, heir); token.IsExported(heir.Name()) {
				aliases = append(aliases, fact.Decl{ID: id, Name: name, Kind: fact.External, Flags: fact.Alias, Shape: string(method), Parent: fact.TopLevel})
			}
		}
	}
	return aliases
}

// Matters reports whether a mere mention of a type calls for its description:
// it is an alias, or it may be an interface.
func (r *Reader) Matters(id fact.ID) bool {
	for range longestChain {
		e := r.outlineOf(id).decls[id]
		header := shape.Parse(e.shape)
		if header.Head != shape.Defined {
			return header.Head == shape.Interface || header.Head == shape.Alias || id == shape.ErrorType
		}
		var named bool
		if id, named = header.Args[0].Named(); !named {
			break
		}
	}
	return false
}

// longestChain bounds a chain of types defined by each other, which in broken
// code may be a cycle.
const longestChain = 16

// ErrorDecls describes the predeclared interface.
func ErrorDecls() []fact.Decl {
	const signature = "func((),(string))"
	typ := described(shape.ErrorType, entry{kind: fact.Interface})
	typ.Shape = shape.WithMethods(shape.Format(shape.Interface), []shape.Method{{Name: "Error", Signature: signature}})
	method := described(shape.ErrorType+".Error", entry{fact.Method, signature, true})
	method.Owner = shape.ErrorType
	return []fact.Decl{typ, method}
}

func described(id fact.ID, e entry) fact.Decl {
	d := fact.Decl{ID: id, Name: id.Name(), Kind: e.kind, Shape: e.shape, Parent: fact.TopLevel}
	if token.IsExported(d.Name) {
		d.Flags |= fact.Exported
	}
	if e.abstract {
		d.Flags |= fact.Abstract
	}
	return d
}

// describer gathers the closure of one description.
type describer struct {
	*Reader
	seen  map[fact.ID]bool
	decls []fact.Decl
}

func (d *describer) addType(id fact.ID) {
	if d.seen[id] || len(d.seen) > 0 && d.inTree(id) { // the first is known to be in no indexed file
		return
	}
	d.seen[id] = true
	o := d.outlineOf(id)
	e, ok := o.decls[id]
	if !ok || !e.kind.IsType() {
		return
	}
	// An unexported method can matter only to an interface of its own package.
	methods := slices.DeleteFunc(slices.Clone(o.methods[id]), func(m shape.Method) bool {
		return !token.IsExported(m.Name) && !o.required[m.Name]
	})
	decl := described(id, e)
	decl.Shape = shape.WithMethods(e.shape, methods)
	d.decls = append(d.decls, decl)

	for _, base := range shape.Parse(e.shape).Args {
		if id, ok := base.Pointee().Named(); ok {
			d.addType(id)
		}
		d.addAliases(base)
	}
	for _, m := range methods {
		d.addAliases(shape.Parse(m.Signature))
	}
}

func (d *describer) addAliases(in shape.Term) {
	in.Walk(func(t shape.Term) {
		if id, ok := t.Named(); ok && !d.inTree(id) && strings.HasPrefix(d.outlineOf(id).decls[id].shape, shape.Alias) {
			d.addType(id)
		}
	})
}

// inTree reports whether a type has facts of its own.
func (d *describer) inTree(id fact.ID) bool {
	_, importPath, _ := id.Split()
	pkg, _ := d.root.Locate(importPath)
	return pkg.Dir != ""
}
