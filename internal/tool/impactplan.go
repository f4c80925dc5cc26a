package tool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/impact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// Plan is the answer of impact for a symbol.
type Plan struct {
	Symbol Symbol `json:"symbol"`
	// Sites are all places that spell the name, declarations too.
	Sites []PlaceToEdit `json:"sites"`
	// SitesComplete is set when no gap bears on them, even if one hides what is affected further on.
	SitesComplete bool `json:"sites_complete"`
	// Aliased are the sites that mean the symbol under another name.
	Aliased []Site `json:"aliased"`
	// Related must change with the symbol. Those of dependencies cannot.
	Related []Symbol `json:"related"`
	// Alike only have a structure that fits. Their places are not listed.
	Alike  []Symbol `json:"alike"`
	Public bool     `json:"public"`
	Impact
}

// PlaceToEdit is a place that spells a name.
type PlaceToEdit struct {
	Site
	// Shorthand says which half of a { name } is meant, where the other must keep the old name.
	Shorthand lang.Rewrite `json:"shorthand,omitempty"`
}

func planImpact(c *Call, g *query.Graph, sym lang.Symbol, in string, depth int) (Result, error) {
	repo := c.repository(g)
	plan := impact.PlanFor(g, repo, sym)
	placesComplete := len(g.Gaps()) == 0
	q := consequences{
		affected: impact.Spread(g, []impact.Origin{impact.OriginOf(g, sym)}, depth),
		mentions: slices.DeleteFunc(slices.Clone(plan.Mentions), func(m query.Mention) bool { return !pathname.Within(m.File.Path, in) }),
	}
	q.affected = slices.DeleteFunc(q.affected, func(a impact.Affected) bool { return !pathname.Within(a.Path(), in) })
	if !c.Args.Bool("no-tests") {
		q.tests = impact.SelectTests(g, repo, append([]lang.Symbol{sym}, implementers(g, sym)...))
	}
	untested := q.tests != nil && len(q.tests.Tests) == 0
	if q.tests != nil {
		q.tests.Tests = slices.DeleteFunc(q.tests.Tests, func(t impact.Test) bool { return !pathname.Within(t.Path(), in) })
	}
	places := listPlaces(c, plan.Places, in, c.Args.Bool("brief"))
	places.setApartShorthands(plan)
	result := &Plan{Symbol: symbolOf(sym), Sites: []PlaceToEdit{}, Aliased: []Site{}, Related: []Symbol{}, Alike: []Symbol{}, Public: plan.Public}
	result.SitesComplete = placesComplete
	result.Envelope = envelopeOf(g, len(places.rows))
	q.risk = plan.Risk(impact.CountCallers(q.affected), !untested, result.Complete)
	result.fill(c, q)
	result.findRoutes(c, g, []lang.Symbol{sym})
	result.Changed = []ChangedSymbol{{Symbol: detailOf(sym), Public: plan.Public, Callers: result.Callers, Untested: untested}}

	var related []string
	for _, other := range slices.Concat(plan.Bound, plan.Family) {
		result.Related, related = append(result.Related, symbolOf(other)), append(related, label(other))
	}
	var alike []string
	for _, other := range plan.Alike {
		result.Alike, alike = append(result.Alike, symbolOf(other)), append(alike, label(other))
	}
	aliased := listPlaces(c, plan.Aliased, in, false)
	for _, row := range aliased.rows {
		result.Aliased = append(result.Aliased, siteOf(row.Hit, sym))
	}
	head := result.head(fmt.Sprintf("impact of %s%s: %s", label(sym), within(in), placeTotals(places, plan.Public)), q)
	if placesComplete && !result.Complete {
		head += "the places to edit are all known; the gaps concern only what is affected further on\n"
	}
	out := &report{markdown: c.Args.String("format") == "markdown"}
	out.add("risk", result.Risk.Reasons)
	out.add(fmt.Sprintf("must change with it: %d", len(related)), related)
	out.add(fmt.Sprintf("alike in structure only, and left out; change those that it is used as: %d", len(alike)), alike, []string{phrase.FirstOf(alike, 3)})
	out.add(fmt.Sprintf("under another name, to edit only for a new signature: %d", len(aliased.rows)), aliased.forms()...)
	result.describe(out, q, "the name where no compiler reads it")

	p, err := page{to: len(places.rows)}, error(nil)
	switch {
	case c.Args.Bool("mermaid"):
		p.text = c.drawImpact(head, []lang.Symbol{sym}, q.affected)
	case out.markdown:
		out.head = head
		out.sections = slices.Insert(out.sections, 1, section{heading: "places to edit", forms: places.forms()})
		p.text = out.fit(c.budget())
	default:
		p, err = pageOfPlaces(c, head, places, out)
	}
	result.setPage(p)
	if c.JSON {
		for _, row := range places.rows[p.from:p.to] {
			result.Sites = append(result.Sites, PlaceToEdit{siteOf(row.Hit, sym), plan.Rewrite(row.Hit)})
		}
	}
	return result, err
}

// implementers returns the methods that a change to an interface's method changes too.
func implementers(g *query.Graph, sym lang.Symbol) []lang.Symbol {
	if sym.Kind.IsType() {
		return nil
	}
	return g.Subs(sym)
}

// listPlaces lists sites by file. Only those that are unsure, and in full those
// that are values, stand apart, so that a file can be edited in one go.
func listPlaces(c *Call, hits []query.Hit, in string, brief bool) *siteList {
	list := listSites(c, hits, in)
	list.brief = brief
	for i := range list.rows {
		switch row := &list.rows[i]; row.Kind {
		case query.Name:
			row.section, row.order = "by name only, unresolved: check each", "2"
		case query.Value:
			row.section, row.order = "as a value", "1"
		default:
			row.section, row.order = "", "0"
		}
	}
	list.sort()
	return list
}

// setApartShorthands gives the places that need more than a new word sections that say what.
func (l *siteList) setApartShorthands(plan *impact.Plan) {
	for i := range l.rows {
		row := &l.rows[i]
		rewrite := plan.Rewrite(row.Hit)
		if rewrite == lang.WholeWord {
			continue
		}
		section := fmt.Sprintf("shorthand: for a new name, write `%s: NEW`", row.Name)
		if rewrite == lang.KeyHalf {
			section = fmt.Sprintf("shorthand: for a new name, write `NEW: %s`", row.Name)
		}
		if row.Kind == query.Name {
			section = row.section + "; " + section
		}
		row.section, row.order = section, max(row.order, "1")+string(rewrite)
	}
	l.sort()
}

// forms returns the list's lines in full, and as bare places.
func (l *siteList) forms() [][]string {
	var forms [][]string
	for _, brief := range []bool{l.brief, true} {
		var b strings.Builder
		(&siteList{rows: l.rows, brief: brief}).write(&b, page{to: len(l.rows)})
		forms = append(forms, linesOf(b.String()))
	}
	return forms
}

func placeTotals(places *siteList, public bool) string {
	files := map[string]bool{}
	kinds := map[query.Kind]int{}
	for _, row := range places.rows {
		files[row.File.Path] = true
		kinds[row.Kind]++
	}
	text := fmt.Sprintf("%s to edit in %s", phrase.Count(len(places.rows), "place"), phrase.Count(len(files), "file"))
	if n := kinds[query.Name]; n > 0 {
		text += fmt.Sprintf(" (%d by name only)", n)
	}
	if public {
		return text + ", public API"
	}
	return text + ", not public API"
}

// pageOfPlaces puts the places first, since an edit needs them all. The other
// sections are on the first page, and keep at least a quarter of it.
func pageOfPlaces(c *Call, head string, places *siteList, rest *report) (page, error) {
	budget, room := c.budget(), 0
	if budget > 0 {
		forms := places.forms()
		size := Tokens(head + strings.Join(forms[0], "\n"))
		if size > budget/2 {
			places.brief, size = true, Tokens(head+strings.Join(forms[1], "\n"))
		}
		const slack = 20 // joined texts count a little differently
		room = max(budget/4, budget-size-slack, 1)
	}
	others := rest.fit(room)
	return paginate(c, len(places.rows), places.markOf, func(p page) string {
		var b strings.Builder
		b.WriteString(head)
		places.write(&b, p)
		if p.from == 0 {
			b.WriteString(others)
		}
		return b.String() + p.more(places.leftOut(p))
	})
}
