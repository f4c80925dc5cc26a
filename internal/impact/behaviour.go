package impact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/wire/effects"
)

// conduct is what syntax says that one version of a function does.
type conduct struct{ calls, queries, errors, manners []string }

// behaviour says what a changed function newly does, and no longer does. Only the
// tree's version is resolved, so only its calls are given with their effects.
func behaviour(g *query.Graph, c Change) []string {
	if c.Old.Decl == nil || c.New.Decl == nil || c.Old == c.New || !c.New.Kind.IsCode() || c.New.IsTest() {
		return nil
	}
	var notes []string
	note := func(verb string, these []string) {
		const most = 4
		if len(these) > most {
			these = append(these[:most], fmt.Sprintf("%d more", len(these)-most))
		}
		if len(these) > 0 {
			notes = append(notes, verb+" "+strings.Join(these, ", "))
		}
	}
	before, after := conductOf(g, c.Old), conductOf(g, c.New)
	note("now calls", withEffects(g, c.New, except(after.calls, before.calls)))
	note("no longer calls", except(before.calls, after.calls))
	note("now queries", except(after.queries, before.queries))
	note("no longer queries", except(before.queries, after.queries))
	note("now fails with", except(after.errors, before.errors))
	note("no longer fails with", except(before.errors, after.errors))
	note("now has code that is", except(after.manners, before.manners))
	note("no longer has code that is", except(before.manners, after.manners))
	return notes
}

// except returns, once each, the texts that the others lack.
func except(texts, others []string) []string {
	var left []string
	seen := map[string]bool{}
	for _, other := range others {
		seen[other] = true
	}
	for _, text := range texts {
		if !seen[text] {
			seen[text], left = true, append(left, text)
		}
	}
	return left
}

func conductOf(g *query.Graph, sym lang.Symbol) conduct {
	var c conduct
	f := sym.File
	first, last := f.SitesIn(sym.Span)
	for _, s := range f.Sites[first:last] {
		if s.Role == fact.RoleCall && s.Name != sym.Name {
			c.calls = append(c.calls, s.Name)
		}
	}
	for _, literal := range from(f.Strings, sym.Span.Start) {
		if !sym.Span.Covers(literal) {
			break
		}
		if text := f.Text(literal); effects.IsSQL(strings.Trim(text, "\"'`")) {
			c.queries = append(c.queries, glance(text))
		}
	}
	// A reader remembers files by path, and the two versions share theirs.
	for _, mark := range effects.NewReader(g, all.Named).Code(f).Marks {
		switch {
		case mark.Empty() || !sym.Span.Covers(mark.Span):
		case mark.Manner.IsError():
			c.errors = append(c.errors, glance(f.Text(mark.Span)))
		default:
			c.manners = append(c.manners, string(mark.Manner))
		}
	}
	return c
}

// glance puts a text on one short line.
func glance(text string) string {
	const longest = 70
	if runes := []rune(strings.Join(strings.Fields(text), " ")); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return strings.Join(strings.Fields(text), " ")
}

// withEffects adds to the names of a function's calls the kinds of effects that
// they have or reach, and puts those first.
func withEffects(g *query.Graph, sym lang.Symbol, names []string) []string {
	now := g.Target(fact.Target{ID: sym.ID, Path: sym.Path()})
	if len(names) == 0 || now.File == nil {
		return names
	}
	var kinds lang.Groups[string, string]
	// What is unsure further down takes nothing from the list of callers.
	g.Aside(func() {
		for _, step := range g.Behaviour(now).Steps {
			for _, effect := range step.Effects {
				if name := now.File.Text(step.Span); slices.Contains(names, name) && !effect.Dispatched {
					kinds.Add(name, string(effect.Kind))
				}
			}
		}
	})
	var described []string
	for _, name := range kinds.Keys {
		described = append(described, fmt.Sprintf("%s (%s)", name, strings.Join(except(kinds.Values[name], nil), ", ")))
	}
	return append(described, except(names, kinds.Keys)...)
}
