package extract

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/tags"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// Builtins is the container of the names that need no import.
const Builtins = "builtins"

const whyReflected = "getattr takes a member by name here, which no compiler follows; check it by eye"

// site adds a site, which can be changed until the next is added.
func (x *extractor) site(name syntax.Node, role fact.Role, flags fact.SiteFlags) *fact.Site {
	return x.siteAt(name.Span(), role, flags)
}

func (x *extractor) siteAt(name fact.Span, role fact.Role, flags fact.SiteFlags) *fact.Site {
	if name.Empty() { // the parser made it up
		return &fact.Site{}
	}
	x.f.Sites = append(x.f.Sites, fact.Site{Span: name, Name: x.f.Text(name), Role: role, Flags: flags})
	return &x.f.Sites[len(x.f.Sites)-1]
}

func (x *extractor) id(namePath string) fact.ID {
	return fact.NewID(Language, x.f.Place.Container, namePath)
}

func fix(s *fact.Site, targets ...fact.Target) {
	s.Flags |= fact.Fixed
	s.Meaning = fact.Meaning{State: fact.Resolved, Targets: targets, Exact: s.Is(Exact)}
}

// bound gives a site its binding. A module is no symbol, so a name that is only one needs no compiler.
func (x *extractor) bound(s *fact.Site, b Binding) {
	s.Flags |= Bound
	s.Same = b.same(x.f.Path, s)
	if b.Declared == "" && !slices.ContainsFunc(b.Origins, func(o Origin) bool { return o.Name != "" }) {
		fix(s)
	}
}

// Constructs reports whether a site that means a class stands for its constructors too.
func Constructs(s *fact.Site) bool {
	return s.Role == fact.RoleCall || s.Role == fact.RoleValue && !s.Is(Qualifier)
}

// name walks an identifier or a member, and reports whether that ended in a site.
func (x *extractor) name(n syntax.Node, role fact.Role, flags fact.SiteFlags) bool {
	if n.Kind() == "identifier" {
		return x.bare(n.Span(), role, flags)
	}
	operands := n.Operands()
	if len(operands) < 2 {
		x.children(n, fact.RoleValue)
		return false
	}
	receiver, member := operands[0], operands[len(operands)-1]
	if receiver.Kind() == "type" {
		receiver = receiver.FirstOperand()
	}
	switch receiver.Kind() {
	case "identifier", "attribute", "member_type":
		if x.name(receiver, roleIf(role == fact.RoleType, role), Qualifier) {
			flags |= Chained
		} else if x.receiverOf(receiver) != nil {
			flags |= Self
		} else if b, _ := x.scope.find(receiver.Text(), n.Start()); b == nil && receiver.Kind() == "identifier" {
			flags |= Exact
		}
	case "string", "concatenated_string":
		x.walk(receiver, fact.RoleValue)
		return false
	default:
		x.walk(receiver, fact.RoleValue)
		if receiver.Kind() == "call" && receiver.Field("function").Text() == "super" {
			flags |= Self | Exact
		}
	}
	x.site(member, role, flags|fact.Member)
	return !member.Span().Empty()
}

// bare makes the site of a name that has no receiver, and reports whether it has one.
func (x *extractor) bare(at fact.Span, role fact.Role, flags fact.SiteFlags) bool {
	name := x.f.Text(at)
	b, in := x.scope.find(name, at.Start)
	switch {
	case name == "":
		return false
	case b == nil && (x.stars || !isBuiltin(name)):
		x.siteAt(at, role, flags)
	case b == nil:
		// Only those that joins and effects ask about.
		if role != fact.RoleExtends && name != "open" {
			return false
		}
		fix(x.siteAt(at, role, flags), fact.Target{ID: fact.NewID(Language, Builtins, name)})
	case in.isSymbol(b):
		if in.kind == classScope {
			flags |= Exact
		}
		s, id := x.siteAt(at, role, flags), x.id(in.prefix+name)
		// A class has constructors, and a base may be another name for a class.
		if len(b.origins) > 0 || b.class && Constructs(s) || role == fact.RoleExtends && !b.defined {
			x.bound(s, Binding{Declared: id, Origins: b.origins})
		} else if fix(s, fact.Target{ID: id, Path: x.f.Path}); b.class && s.Is(Qualifier) {
			s.Role = fact.RoleType
		}
	case len(b.origins) > 0:
		x.bound(x.siteAt(at, role, flags), Binding{Origins: b.origins})
	default:
		return false
	}
	return true
}

// receiverOf returns the binding of a node that is a method's first parameter, or nil.
func (x *extractor) receiverOf(n syntax.Node) *binding {
	if n.Kind() != "identifier" {
		return nil
	}
	if b, _ := x.scope.find(n.Text(), n.Start()); b != nil && b.receiver != nil {
		return b
	}
	return nil
}

// ownClass makes the site of a callee that is the class of a method's object, if it is that.
func (x *extractor) ownClass(callee syntax.Node) bool {
	name, object := callee, callee
	switch callee.Kind() {
	case "attribute":
		name, object = callee.Field("attribute"), callee.Field("object")
	case "call":
		name, object = callee.Field("function"), callee.Field("arguments").FirstOperand()
	}
	b := x.receiverOf(object)
	if b == nil || b.assignments > 0 || b.isClass != (name == object) ||
		callee.Kind() == "attribute" && name.Text() != "__class__" || callee.Kind() == "call" && name.Text() != "type" {
		return false
	}
	x.bound(x.site(name, fact.RoleCall, OwnClass), Binding{Declared: b.receiver.id, As: name.Text()})
	x.rename(fact.Rename{From: b.receiver.name, To: name.Text()})
	return true
}

func (x *extractor) rename(r fact.Rename) {
	if r.From != r.To && r.From != "" && !slices.Contains(x.f.Renames, r) {
		x.f.Renames = append(x.f.Renames, r)
	}
}

// reflected makes a site of the name that getattr is given, if that is constant,
// and else notes the constant text with which it starts.
func (x *extractor) reflected(argument syntax.Node) {
	if name := quotedName(argument); name.Valid() {
		s := x.site(name, fact.RoleValue, fact.Member|fact.Fixed)
		s.Meaning = fact.Meaning{State: fact.Undecided, Why: whyReflected}
	} else if m := builtName().FindStringSubmatch(argument.Text()); m != nil {
		x.f.Needs = append(x.f.Needs, Building(m[1]))
	}
}

// builtName matches "visit_" + x, "visit_%s" % x and f"visit_{x}". A shorter start would fit too many names.
var builtName = tags.Pattern(`^[fF]?["'](\w{3,})`)

// Building returns the key that a file needs if it gives getattr names that start so.
func Building(start string) string { return "py getattr " + start }
