package extract

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// inertDecorators call nothing of their own accord: what they decorate runs only where it is used.
var inertDecorators = []string{
	"staticmethod", "classmethod", "abstractmethod", "overload", "override", "final", "wraps", "cache", "lru_cache", "deprecated",
	"contextmanager", "asynccontextmanager", "runtime_checkable", "total_ordering", "unique", "no_type_check", "singledispatch",
}

// generatingDecorators write a class's constructor.
var generatingDecorators = []string{"dataclass", "define", "frozen", "mutable", "attrs", "s"}

// decoration is what a definition's decorators say of it.
type decoration struct {
	Shape
	names []string
	// marks is the text of the decorators that give a test arguments of their own.
	marks string
}

func (d *decoration) has(name string) bool { return slices.Contains(d.names, name) }

// decorators walks those of a definition.
func (x *extractor) decorators(whole, definition syntax.Node) *decoration {
	d := &decoration{}
	for child := range whole.NamedChildren() {
		if child.Kind() != "decorator" {
			continue
		}
		applied := child.FirstOperand()
		callee := applied
		if applied.Kind() == "call" {
			callee = applied.Field("function")
		}
		name := lastName(callee).Text()
		d.names = append(d.names, name)
		switch {
		case callee.Kind() == "attribute" && (name == "setter" || name == "deleter" || name == "getter"):
			d.Property, d.Setter = true, name != "getter"
			if callee.Field("object").Text() == definition.Field("name").Text() {
				continue
			}
		case strings.HasSuffix(name, "property") || name == "memoized_attribute" || name == "reify":
			d.Property = true
		case name == "fixture":
			x.fixture(d, definition.Field("name").Text(), applied.Field("arguments"))
		case name == "parametrize" || name == "given":
			d.marks += " " + givenBy(applied.Field("arguments"))
		case slices.Contains(generatingDecorators, name) && definition.Kind() == "class_definition":
			d.Generated = true
		case d.Decorator == "" && !slices.Contains(inertDecorators, name):
			d.Decorator = DottedText(callee)
		}
		x.walk(applied, fact.RoleCall)
	}
	return d
}

// definition walks a def or a class, which is whole with its decorators.
func (x *extractor) definition(whole, n syntax.Node) {
	name, body := n.Field("name"), n.Field("body")
	if name.Span().Empty() {
		x.children(whole, fact.RoleValue)
		return
	}
	decorated := x.decorators(whole, n)
	d := x.declaration(x.scope, name, whole.Span())
	d.Span.End = max(codeEnd(n), name.End())
	d.Body, d.Signature = min(n.Child(":").End(), d.Span.End), signature(n, n.Child(":").Start())
	if d.Doc = x.docstring(body); d.Doc.Empty() {
		d.Doc = x.commentAbove(whole)
	}
	if d.Name == "_" {
		x.unnamed[d.ID]++
		d.ID = d.ID.Nth(x.unnamed[d.ID])
	}
	holder := x.scope
	_, _, namePath := d.ID.Split()
	inside := &scope{prefix: namePath + ".", name: d.Name, id: d.ID}
	x.enter(&scope{kind: innerScope}, func() {
		x.typeParameters(n.Field("type_parameters"))
		if n.Kind() == "class_definition" {
			x.class(n, &d, decorated, inside)
		} else {
			x.function(n, &d, decorated, holder, inside)
		}
	})
	d.Shape = decorated.String()
	x.f.Decls = append(x.f.Decls, d)
}

// declaration starts that of a name in a scope.
func (x *extractor) declaration(in *scope, name syntax.Node, span fact.Span) fact.Decl {
	d := fact.Decl{ID: x.id(in.prefix + name.Text()), Name: name.Text(), Span: span, NameSpan: name.Span()}
	if in.kind == classScope {
		d.Owner = in.id
	}
	if in.protocol {
		d.Flags |= fact.Abstract
	}
	if in.local {
		d.Flags |= fact.Local
	} else if !strings.HasPrefix(d.Name, "_") || IsSpecial(d.Name) {
		d.Flags |= fact.Exported
	}
	return d
}

// IsSpecial reports whether a name is one of those that Python reserves, such as __eq__.
func IsSpecial(name string) bool {
	return len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__")
}

func (x *extractor) typeParameters(list syntax.Node) {
	for _, parameter := range list.Operands() {
		for n := range parameter.Descendants() {
			if n.Kind() == "identifier" {
				x.scope.bind(n.Text(), 0)
				break
			}
		}
	}
	x.children(list, fact.RoleType)
}

func (x *extractor) class(n syntax.Node, d *fact.Decl, decorated *decoration, inside *scope) {
	var bases []string
	for _, base := range n.Field("superclasses").Operands() {
		name := lastName(base).Text()
		bases = append(bases, name)
		inside.protocol = inside.protocol || name == "Protocol"
		inside.enum = inside.enum || slices.Contains([]string{"Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"}, name)
		x.walk(base, roleIf(name != "", fact.RoleExtends))
	}
	switch d.Kind, inside.kind = fact.Class, classScope; {
	case inside.protocol:
		d.Kind = fact.Interface
	case inside.enum:
		d.Kind = fact.Enum
	}
	x.enter(inside, func() {
		x.collect(n.Field("body"))
		x.rest(n)
	})
	// A call of this class runs a base's constructor.
	if inside.names["__init__"] == nil && !decorated.Generated {
		for _, base := range bases {
			x.rename(fact.Rename{From: base, To: d.Name, Exported: !inside.local})
		}
	}
}

// rest walks a definition's body, and what the parser could not place in its header.
func (x *extractor) rest(n syntax.Node) {
	for child := range n.NamedChildren() {
		if child.IsError() || child.FieldName() == "body" {
			x.children(child, fact.RoleValue)
		}
	}
}

func (x *extractor) function(n syntax.Node, d *fact.Decl, decorated *decoration, holder, inside *scope) {
	d.Kind, inside.kind = fact.Function, functionScope
	if holder.kind == classScope {
		if d.Kind = fact.Method; d.Name == "__init__" || d.Name == "__new__" {
			d.Kind = fact.Constructor
		}
	}
	if decorated.has("abstractmethod") || decorated.has("abstractproperty") {
		d.Flags |= fact.Abstract
	}
	if x.isTestCase(d, holder) && decorated.Fixture == "" {
		d.Flags |= fact.TestCase
	}
	x.walk(n.Field("return_type"), fact.RoleType)
	x.enter(inside, func() {
		parameters := x.parameters(n.Field("parameters"))
		if holder.kind == classScope && !decorated.has("staticmethod") && len(parameters) > 0 && parameters[0].required {
			self := inside.names[parameters[0].name.Text()]
			self.receiver = holder
			self.isClass = decorated.has("classmethod") || slices.Contains([]string{"__new__", "__init_subclass__", "__class_getitem__"}, d.Name)
			if d.Is(fact.TestCase) {
				// A runner makes the object, so nothing else shows that the test uses its class's set-up.
				fix(x.site(parameters[0].name, fact.RoleType, 0), fact.Target{ID: holder.id, Path: x.f.Path})
			}
			parameters = parameters[1:]
		}
		for _, p := range parameters {
			if decorated.Most = min(decorated.Most+1, Unbounded); p.required {
				decorated.Least++
			} else if p.rest {
				decorated.Most = Unbounded
			}
		}
		if d.Is(fact.TestCase) || decorated.Fixture != "" {
			x.requests(parameters, decorated)
		}
		x.collect(n.Field("body"))
		x.rest(n)
	})
	if n.Field("return_type").Valid() && !inside.leaks {
		x.sealed[n.Field("body").Start()] = true
	}
}

type parameter struct {
	name           syntax.Node
	required, rest bool
}

// parameters binds a function's in the present scope. Their types and defaults belong to the one around it.
func (x *extractor) parameters(list syntax.Node) []parameter {
	var found []parameter
	inside := x.scope
	x.scope = inside.outer
	for _, p := range list.Operands() {
		pattern := p
		if strings.HasSuffix(p.Kind(), "_parameter") {
			pattern = p.FirstOperand()
			x.walk(p.Field("type"), fact.RoleType)
			x.walk(p.Field("value"), fact.RoleValue)
		}
		for _, name := range targets(pattern) {
			inside.bind(name.Text(), 0)
			found = append(found, parameter{name, name == pattern && !p.Field("value").Valid(), name != pattern})
		}
	}
	x.scope = inside
	return found
}
