package impact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// compareTopLevel compares the code outside all declarations. Imports come and
// go with their uses, so they count only where one may have replaced another,
// or where nothing else changed.
func compareTopLevel(file Versions, alone bool) Change {
	var c Change
	var codes [2]string
	var imports [2][]string
	if file.Old != nil {
		c.Old = lang.DeclOf(file.Old, fact.TopLevel)
		codes[0], imports[0] = topLevelCode(file.Old)
	}
	if file.New != nil {
		c.New = lang.DeclOf(file.New, fact.TopLevel)
		codes[1], imports[1] = topLevelCode(file.New)
	}
	lacks := func(these, others []string) bool {
		return slices.ContainsFunc(others, func(i string) bool { return !slices.Contains(these, i) })
	}
	lost, gained := lacks(imports[1], imports[0]), lacks(imports[0], imports[1])
	switch {
	case (file.Old == nil || file.New == nil) && !alone && !hasTopLevelCalls(c.Symbol().File):
	case file.Old == nil:
		c.Kind = Added
	case file.New == nil:
		c.Kind = Removed
	case codes[0] != codes[1], lost && gained, alone && (lost || gained):
		c.Kind = Body
	case alone && file.Old.Source != file.New.Source:
		c.Kind = Comments
	}
	return c
}

func hasTopLevelCalls(f *fact.File) bool {
	return slices.ContainsFunc(f.Sites, func(s fact.Site) bool { return s.In == fact.TopLevel && s.Role == fact.RoleCall })
}

// framing matches a line that only opens or closes a list of imports or declarations.
var framing = regexp.MustCompile(`^([a-z]+ ?)*[({]$|^[(){},; ]*$`)

// topLevelCode returns the code outside declarations and imports, and the imports.
func topLevelCode(f *fact.File) (rest string, imports []string) {
	holes := membersByParent(f)[fact.TopLevel]
	lines := f.Lines()
	omit := func(s fact.Span) {
		holes = append(holes, fact.NewSpan(lines.Span(lines.Line(s.Start)).Start, lines.Span(lines.Line(s.End)).End))
	}
	for _, i := range f.Imports {
		imports = append(imports, i.Module)
		if s := f.Lines().Span(lines.Line(i.Span.Start)); !hasCall(f, s) {
			omit(i.Span)
		}
	}
	for i := range f.Sites {
		if s := &f.Sites[i]; s.Role == fact.RoleImport {
			imports = append(imports, "\x00"+s.Name)
			omit(s.Span)
		}
	}
	var b strings.Builder
	for _, span := range without(fact.NewSpan(0, len(f.Source)), holes) {
		for line := lines.Line(span.Start); line <= lines.Line(span.End); line++ {
			whole := lines.Span(line)
			part := fact.NewSpan(max(whole.Start, span.Start), min(whole.End, span.End))
			if text := code(f, fact.Spans{part}); hasCall(f, part) || !framing.MatchString(text) {
				b.WriteString(text)
			}
		}
	}
	return b.String(), imports
}

func hasCall(f *fact.File, in fact.Span) bool {
	from, to := f.SitesIn(in)
	return slices.ContainsFunc(f.Sites[from:to], func(s fact.Site) bool { return s.Role == fact.RoleCall })
}
