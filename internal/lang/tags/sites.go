package tags

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lexical"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// surroundings are what the nodes around a node are.
type surroundings struct{ inImport, inString, inError bool }

// walk finds the sites, comments, strings and errors under a node.
func (x *extractor) walk(n syntax.Node, around surroundings) {
	kind := n.Kind()
	role, claimed := x.roles[n]
	switch {
	case n.IsMissing() || n.IsError():
		if !around.inError {
			x.f.Broken = append(x.f.Broken, n.Span())
		}
		around.inError = true
	case claimed && role == 0 || !claimed && !n.Named():
		return
	case strings.HasSuffix(kind, "comment"):
		x.f.Comments = append(x.f.Comments, n.Span())
		return
	case claimed || x.Names[kind]:
		x.site(n, role, around)
		return
	case !around.inString && isString(kind):
		x.f.Strings, around.inString = append(x.f.Strings, n.Span()), true
	}
	around.inImport = around.inImport || x.imports[n]
	for child := range n.Children() {
		x.walk(child, around)
	}
}

func isString(kind string) bool {
	return strings.HasSuffix(kind, "string") || strings.HasSuffix(kind, "string_literal") || kind == "heredoc_body" || kind == "text_block"
}

// site adds the site for a name. Role is 0 where the query gave none.
func (x *extractor) site(n syntax.Node, role fact.Role, around surroundings) {
	at := ownName(n)
	if at.Empty() {
		return
	}
	s := SiteAt(x.f, at)
	switch field := n.FieldName(); {
	case role != 0:
		s.Role = role
	case around.inImport:
		s.Role = fact.RoleImport
	case strings.HasPrefix(n.Kind(), "type_") || field == "type" || field == "returns":
		s.Role = fact.RoleType
	case x.BareCalls && s.Role == fact.RoleValue && !lexical.IsCapitalized(s.Name):
		s.Role = fact.RoleCall
	}
	if x.Site != nil {
		x.Site(n, &s)
	}
	mayBeLocal := s.Role == fact.RoleValue || s.Role == fact.RoleWrite || s.Role == fact.RoleCall && (!x.MethodsApart || role == 0 && x.BareCalls)
	if mayBeLocal && !s.Is(fact.Member) && x.locals[s.Name].Contain(at.Start) {
		return
	}
	x.f.Sites = append(x.f.Sites, s)
}

// typeArguments matches what may stand between a name and its arguments.
var typeArguments = Pattern(`^<[\w\s,.:*&?<>\[\]]{0,200}>\(`)

// SiteAt returns the site for a name, with what the text around it suggests.
func SiteAt(f *fact.File, at fact.Span) fact.Site {
	source := f.Source
	s := fact.Site{Span: at, Name: source[at.Start:at.End], Role: fact.RoleValue}
	before, after := strings.TrimRight(source[:at.Start], " \t\r\n"), strings.TrimLeft(source[at.End:], " \t")
	// An arrow with a space after it starts a lambda's body or a branch.
	qualified := strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "..") || strings.HasSuffix(before, "::") ||
		strings.HasSuffix(source[:at.Start], "->")
	if qualified && !f.Comments.Contain(len(before)-1) {
		s.Flags |= fact.Member
	}
	switch {
	case strings.HasPrefix(after, "("), strings.HasPrefix(after, "<") && typeArguments().MatchString(after[:min(len(after), 210)]):
		s.Role = fact.RoleCall
	case strings.HasPrefix(after, "=") && !strings.HasPrefix(after, "==") && !strings.HasPrefix(after, "=>") && !strings.HasPrefix(after, "=~"):
		s.Role = fact.RoleWrite
	}
	return s
}

// LeaveUndecided fixes all of a file's sites as known by name only, for a reason.
func LeaveUndecided(f *fact.File, why string) {
	for i := range f.Sites {
		f.Sites[i].Flags |= fact.Fixed
		f.Sites[i].Meaning = fact.Meaning{State: fact.Undecided, Why: why}
	}
}
