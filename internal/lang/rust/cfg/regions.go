package cfg

import (
	"cmp"
	"slices"
	"sort"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// Region is a stretch of source that is compiled only under a condition.
type Region struct {
	fact.Span
	// When includes the conditions of the regions around this one.
	When   Condition
	parent int
}

// Regions are the conditional stretches of a file, outer before inner.
type Regions []Region

// At returns the condition under which an offset is compiled.
func (regions Regions) At(offset int) Condition {
	i := sort.Search(len(regions), func(i int) bool { return regions[i].Start > offset }) - 1
	for i >= 0 && !regions[i].Contains(offset) {
		i = regions[i].parent
	}
	if i < 0 {
		return ""
	}
	return regions[i].When
}

// Find returns the regions of a file.
func Find(s *token.Stream) Regions {
	var regions Regions
	add := func(r token.Range, when Condition) {
		if when != "" {
			regions = append(regions, Region{Span: s.Extent(r), When: when})
		}
	}
	for i := 0; i < s.Len(); i++ {
		content, inner, ok := s.Attribute(i)
		switch {
		case s.Text(i) == "macro_rules" && s.Text(i+1) == "!":
			i = s.Skip(i+3) - 1 // its conditions apply where it is called
		case s.Text(i) == "cfg_if" && s.IsMacroCall(i):
			Branches(s, s.Inside(i+2), func(group int, when Condition) { add(s.Inside(group), when) })
		case !ok || s.Text(content.From) != "cfg" || s.Text(i-1) == "if":
		case inner:
			add(groupAround(s, i), Read(s, s.Inside(content.From+1)))
		default:
			_, first := s.AttributesBefore(i)
			add(token.Range{From: first, To: subjectEnd(s, i)}, Read(s, s.Inside(content.From+1)))
		}
	}
	slices.SortStableFunc(regions, func(a, b Region) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	for i := range regions {
		r := &regions[i]
		for r.parent = i - 1; r.parent >= 0 && !regions[r.parent].Contains(r.Start); {
			r.parent = regions[r.parent].parent
		}
		if r.parent >= 0 {
			r.When = regions[r.parent].When.And(r.When)
		}
	}
	return regions
}

// Branches visits the blocks in the arguments of cfg_if.
func Branches(s *token.Stream, arguments token.Range, visit func(group int, when Condition)) {
	var earlier, own Condition
	for i := range s.Level(arguments) {
		if content, _, ok := s.Attribute(i); ok {
			own = Read(s, s.Inside(content.From+1))
		} else if s.Text(i) == "{" {
			visit(i, earlier.And(own))
			earlier, own = earlier.And(own.Not()), ""
		}
	}
}

func groupAround(s *token.Stream, i int) token.Range {
	for ; i >= 0; i-- {
		switch s.Kind(i) {
		case token.Open:
			return s.Inside(i)
		case token.Close:
			i = s.Partner(i)
		}
	}
	return s.All()
}

var (
	modifiers      = lexical.SetOf("pub unsafe async default extern safe")
	endsAtBlock    = lexical.SetOf("fn impl trait mod struct enum union macro_rules")
	endsAtSemi     = lexical.SetOf("use let static const type crate return")
	continuesBlock = lexical.SetOf("else . ? => = | if")
)

// subjectEnd returns the token after the item, statement, field, arm or argument
// that the attribute at i is on.
func subjectEnd(s *token.Stream, i int) int {
	for {
		if content, _, ok := s.Attribute(i); ok {
			i = content.To + 1
		} else if s.Text(i) == "pub" && s.Text(i+1) == "(" {
			i = s.Skip(i + 1)
		} else if modifiers[s.Text(i)] || s.Text(i-1) == "extern" && s.Kind(i) == token.String ||
			s.Text(i) == "const" && (s.Text(i+1) == "fn" || modifiers[s.Text(i+1)]) {
			i++
		} else {
			break
		}
	}
	toBlock, toSemicolon := endsAtBlock[s.Text(i)], endsAtSemi[s.Text(i)]
	isPattern := !toBlock && s.Text(i) != "{" && s.Text(i) != "if"
	for ; i < s.Len() && s.Kind(i) != token.Close; i = s.Skip(i) {
		switch text, after := s.Text(i), s.Text(s.Skip(i)); {
		case text == ";", text == "," && !toBlock && !toSemicolon:
			return i + 1
		case text == "=>" || text == "match" || text == "for" || text == "while" || text == "loop" || text == "!":
			isPattern = false
		case text == "<" && s.Span(i-1).End == s.Span(i).Start:
			i = max(i, s.SkipAngles(i)-1)
		case text == "{" && !toSemicolon && (toBlock || !continuesBlock[after] || after == "if" && !isPattern):
			return s.Skip(i)
		}
	}
	return i
}
