package extract

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// space is which of a name's meanings is wanted: a value and a type can share one.
type space uint8

const (
	values space = 1 << iota
	types
	both = values | types
)

type scope struct {
	parent   *scope
	bindings map[spacedName]*binding
	// function is set where "var" declares.
	function bool
	// public is set for the top level and for a namespace in it.
	public bool
	// open is set where names may come from other blocks of the same namespace.
	open bool
}

type spacedName struct {
	name  string
	space space
}

// binding is what a name stands for. With no field set it is a mere local.
type binding struct {
	declaration *declaration
	imported    *Origin
	// destructured is set for a name taken from an object.
	destructured bool
}

var local = &binding{}

// define binds a name, unless the scope has it already.
func (s *scope) define(name string, in space, b *binding) {
	if s.bindings == nil {
		s.bindings = map[spacedName]*binding{}
	}
	for _, one := range []space{values, types} {
		if key := (spacedName{name, one}); in&one != 0 && s.bindings[key] == nil {
			s.bindings[key] = b
		}
	}
}

// lookup returns a name's binding. Without one, it reports whether the name must be a global.
func (s *scope) lookup(name string, in space) (b *binding, global bool) {
	for global = true; s != nil; s = s.parent {
		for _, one := range []space{values, types} {
			if in&one != 0 {
				if b := s.bindings[spacedName{name, one}]; b != nil {
					return b, false
				}
			}
		}
		global = global && !s.open
	}
	return nil, global
}

// enter starts a scope, and returns the function that ends it.
func (x *extractor) enter(function bool) (leave func()) {
	outer := x.scope
	x.scope = &scope{parent: outer, function: function}
	return func() { x.scope = outer }
}

// reference is a use of a name that may turn out to be a site.
type reference struct {
	fact.Site
	// scope is where a bare name is looked up; nil for a member.
	scope *scope
	space space
	// receiver is the name before the dot, if there is just a name.
	receiver *reference
	// origin is known from the start in an import, and else once the name is bound.
	origin *Origin
	// declaration is set where no name needs looking up, as in "new this".
	declaration *declaration
	// builtin is set for a global whose members cannot be narrowed or replaced.
	builtin bool
}

// bind turns the references into sites.
func (x *extractor) bind() {
	if x.modules != nil {
		x.f.Sites = make(fact.Sites, 0, len(x.references)*3/4)
	}
	x.guessComputed()
	embedded := project.IsEmbedded(x.f.Path)
	for _, r := range x.references {
		if !x.settle(r) {
			continue
		}
		if embedded && !r.Is(fact.Fixed) {
			x.settleEmbedded(r)
		}
		if x.modules != nil || r.Role == fact.RoleExtends || r.Is(Passes|Shorthand|Pattern) {
			x.f.Sites = append(x.f.Sites, r.Site)
		}
	}
}

// settle notes what scopes say of a reference, and reports whether it is a site.
func (x *extractor) settle(r *reference) bool {
	switch {
	case r.declaration != nil:
		x.fix(r, r.declaration)
	case r.origin != nil:
		r.Same = x.sameImport(r)
	case r.scope != nil:
		return x.settleName(r)
	case r.receiver == nil:
	case r.receiver.builtin:
		r.Same = x.same(r, "global", r.receiver.Name+"."+r.Name)
	case r.receiver.origin != nil && r.receiver.origin.Name == wholeModule:
		r.origin = &Origin{Module: r.receiver.origin.Module, Name: r.Name, form: "member"}
		r.Same = x.sameImport(r)
	case r.receiver.origin != nil || r.receiver.Is(rooted):
		r.Flags |= rooted
	}
	return true
}

func (x *extractor) settleName(r *reference) bool {
	name := r.Name
	b, global := r.scope.lookup(name, r.space)
	switch {
	case b == nil:
		if unremarkable[name] || strings.Trim(name, string(maskedImport)) == "" && len(name) > len("import") {
			return false
		}
		if r.builtin = global && builtins[name]; global {
			r.Same = x.same(r, "global", name)
		}
		return !r.builtin || !r.Is(Qualifier)
	case b.imported != nil:
		r.origin = b.imported
		r.Same = x.sameImport(r)
		return r.origin.Name != wholeModule || !r.Is(Qualifier)
	case b.declaration != nil:
		x.fix(r, b.declaration)
		return true
	case b.destructured:
		r.Flags |= fact.Member
		return r.Role == fact.RoleCall || r.Role == fact.RoleExtends || r.Is(Shorthand|Passes)
	}
	return false
}

// fix resolves a reference to a declaration of the same file, unless it runs a
// constructor that is found through another name.
func (x *extractor) fix(r *reference, d *declaration) {
	if r.Is(Constructs) && (d.constructor == nil && d.derived || d.Is(fact.Alias)) {
		return
	}
	r.Flags |= fact.Fixed
	r.Meaning = fact.Meaning{State: fact.Resolved, Targets: []fact.Target{{ID: d.ID, Path: x.f.Path}}}
	if r.Is(Constructs) && d.constructor != nil {
		r.Targets = append(r.Targets, fact.Target{ID: d.constructor.ID, Path: x.f.Path})
	}
	if r.Is(Qualifier) && Qualifies(&d.Decl) {
		r.As = fact.RoleType
	}
}

var (
	// unremarkable globals get no site: nobody asks who uses them.
	unremarkable = lexical.SetOf(`undefined NaN Infinity arguments require module exports const bigint intrinsic
		Record Partial Required Readonly Pick Omit Exclude Extract NonNullable ReturnType Parameters Awaited`)
	builtins = lexical.SetOf(`Array ArrayBuffer BigInt Boolean Date JSON Math Number Object Promise Reflect String Symbol console`)
)
