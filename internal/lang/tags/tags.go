// Package tags extracts a file's facts with one small tree-sitter query.
//
// Every name in the tree is a site, with a role guessed from what stands around
// it, so a construct that a query overlooks costs a role at worst and never a
// use. The query says the rest by the names of its captures, and of two
// patterns that capture one name the first counts.
//
//	@function, @class, …  a declaration of that [fact.Kind], with its @name
//	@scope                like a declaration, but only a part of the IDs inside it
//	@package              the container of the declarations that follow
//	@local                a name that is bound up to the end of the scope around it
//	@parameter            the same, where Shape must find the @name in a declarator
//	@ignore               a name that is no use of anything
//	@call, @value, @typename, @write, @extends, @implements
//	                      a site with that role, whatever its kind of node
//	@import               an import, whose names get that role, with its @source
//	@from, @to            a renaming
//	@doc                  documentation that is no comment
//
// A function in a type is a method, a variable in a type is a field, and a
// variable in a function is a local.
package tags

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// Dialect is how to read one language.
type Dialect struct {
	Query *syntax.Query
	// Separator joins the segments of IDs. The default is a dot.
	Separator string
	// Names are the kinds of nodes that are names, and Scopes those that bound a local.
	Names, Scopes lexical.Set
	// Prototype holds the kinds of nodes whose parameters are bound nowhere.
	Prototype lexical.Set
	// MethodsApart is set where a local variable never hides what is called.
	MethodsApart bool
	// BareCalls is set where a name with no arguments can be a call.
	BareCalls bool
	// Test matches the header of what a test runner runs, up to the end of its name.
	Test func() *regexp.Regexp

	// Shape, if set, corrects a declaration's Node and name, or rejects it.
	Shape func(*Declaration) bool
	// Finish, if set, corrects its kind, flags and container once Outer is known.
	Finish func(*Declaration)
	// Site, if set, corrects a site.
	Site func(syntax.Node, *fact.Site)
}

type extractor struct {
	*Dialect
	f *fact.File
	// roles holds what the query said of a name; 0 for one that is no site.
	roles map[syntax.Node]fact.Role
	// locals holds, by name, the stretches in which it is bound.
	locals       map[string]fact.Spans
	imports      map[syntax.Node]bool
	declarations []*Declaration
	packages     []syntax.Node
	docs         fact.Spans
}

// Extract fills in f from a text with the offsets of its source, and returns the
// tree. If there is none, f says why it is skipped.
func (d *Dialect) Extract(f *fact.File, text string) *syntax.Tree {
	tree, matches, err := d.Query.Run(text)
	if err != nil {
		f.Skipped = "cannot be parsed (" + err.Error() + "); exclude it in sextant.toml"
		return nil
	}
	x := &extractor{Dialect: d, f: f, roles: map[syntax.Node]fact.Role{}, locals: map[string]fact.Spans{}, imports: map[syntax.Node]bool{}}
	for _, m := range matches {
		x.take(m)
	}
	x.nest()
	x.joinLocals()
	x.walk(tree.Root(), surroundings{})
	x.describe()
	f.Test, f.Generated = IsTestPath(f.Path), IsGenerated(f.Source)
	return tree
}

var captureRoles = map[string]fact.Role{
	"call": fact.RoleCall, "value": fact.RoleValue, "typename": fact.RoleType, "write": fact.RoleWrite,
	"extends": fact.RoleExtends, "implements": fact.RoleImplements, "ignore": 0,
}

func (x *extractor) take(m syntax.Match) {
	for _, c := range m.Captures {
		if role, ok := captureRoles[c.Name]; ok {
			x.claim(c.Node, role)
			continue
		}
		switch c.Name {
		case "local":
			if x.claim(c.Node, 0) {
				x.bind(c.Node)
			}
		case "package":
			x.packages = append(x.packages, c.Node)
			x.claim(c.Node, 0)
		case "import":
			x.imports[c.Node] = true
			if source := m.Get("source"); source.Valid() {
				module := strings.Trim(strings.TrimPrefix(source.Text(), "import "), `"'<>`)
				x.f.Imports = append(x.f.Imports, fact.Import{Module: module, Span: c.Span()})
			}
		case "to":
			x.claim(c.Node, 0)
			x.f.Renames = append(x.f.Renames, fact.Rename{From: x.f.Text(ownName(m.Get("from"))), To: c.Text()})
		case "doc":
			x.docs = append(x.docs, c.Span())
		default:
			if declarationKinds[c.Name] {
				x.declare(fact.Kind(c.Name), c.Node, m.Get("name"))
			}
		}
	}
}

// claim gives a name its role, unless it has one.
func (x *extractor) claim(n syntax.Node, role fact.Role) bool {
	_, taken := x.roles[n]
	if !taken {
		x.roles[n] = role
	}
	return !taken
}

// bind makes a name local from where it stands to the end of its scope.
func (x *extractor) bind(name syntax.Node) {
	for scope := name.Parent(); scope.Valid(); scope = scope.Parent() {
		if x.Scopes[scope.Kind()] {
			x.locals[name.Text()] = append(x.locals[name.Text()], fact.NewSpan(name.Start(), scope.End()))
			return
		}
	}
}

// joinLocals puts the stretches of each name in order, and joins those that overlap.
func (x *extractor) joinLocals() {
	for name, spans := range x.locals {
		slices.SortFunc(spans, func(a, b fact.Span) int { return a.Start - b.Start })
		joined := spans[:1]
		for _, s := range spans[1:] {
			if last := &joined[len(joined)-1]; s.Start <= last.End {
				last.End = max(last.End, s.End)
			} else {
				joined = append(joined, s)
			}
		}
		x.locals[name] = joined
	}
}
