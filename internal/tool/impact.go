package tool

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/impact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/mermaid"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// Impact is what the answers of impact for a symbol and for a diff share.
type Impact struct {
	Changed  []ChangedSymbol `json:"changed"`
	Affected []Reached       `json:"affected"`
	// Callers counts the affected of depth 1.
	Callers  int       `json:"callers"`
	Tests    []Reached `json:"tests"`
	Commands []string  `json:"commands"`
	// Widened says where tests were taken in for want of an exact edge.
	Widened  []string       `json:"widened"`
	Mentions []Mentioned    `json:"mentions"`
	Routes   []ReachedRoute `json:"routes"`
	// RoutesInDoubt is set when a gap may hide more of them.
	RoutesInDoubt bool        `json:"routes_in_doubt,omitempty"`
	Risk          impact.Risk `json:"risk"`
	// Refusal says why --max-callers failed.
	Refusal string `json:"refusal,omitempty"`
	Envelope
}

// ChangedSymbol is a declaration that changed, or would.
type ChangedSymbol struct {
	Symbol
	// Change is empty when the question names a symbol.
	Change impact.Kind `json:"change,omitempty"`
	// Was is the old version, if its name, place or signature differs.
	Was       *Symbol  `json:"was,omitempty"`
	Public    bool     `json:"public"`
	Callers   int      `json:"callers"`
	Untested  bool     `json:"untested"`
	Behaviour []string `json:"behaviour,omitempty"`
}

// Reached is a symbol some hops away from a change.
type Reached struct {
	Symbol
	Depth int `json:"depth"`
	// ByName is set when only the spelling of a site leads here.
	ByName bool `json:"by_name,omitempty"`
}

// Mentioned is a name where no compiler reads it.
type Mentioned struct {
	Path   string     `json:"path"`
	Line   int        `json:"line"`
	Column int        `json:"column"`
	Text   string     `json:"text"`
	Kind   query.Kind `json:"kind"`
}

// Passed is false when there are more callers than --max-callers allows, or may be.
func (r *Impact) Passed() bool { return r.Refusal == "" }

var impactOp = &Op{
	Name: "impact", Summary: "What a change touches and the tests to run, for a symbol or a diff", Query: true, Budget: 4000,
	Examples: []string{"impact Store.Get", "impact", "impact --base main --format markdown", "impact --staged --max-callers 30"},
	Params: []Param{
		{Name: "symbol", Type: String, Positional: true, Symbol: true, Help: "a symbol, file or folder that you mean to change; without one, the uncommitted changes"},
		{Name: "base", Type: String, Help: "all changes since HEAD branched from this branch or commit"},
		{Name: "staged", Type: Boolean, Help: "the staged changes"},
		{Name: "diff", Type: String, File: true, Help: "the changes in this patch, applied or not (- for standard input)"},
		{Name: "depth", Type: Integer, Help: "how many hops of callers to list (default 3)"},
		{Name: "max-callers", Type: Integer, Help: "exit 1 if there are, or may be, more direct callers outside tests"},
		{Name: "no-tests", Type: Boolean, Help: "don't follow the callers on to tests and routes, which is quicker"},
		{Name: "format", Type: String, Choices: []string{"text", "markdown"}, Help: "markdown is for a pull request's comment"},
		briefParam, mermaidParam,
	},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		depth, err := c.depth(3)
		ofSymbol := strings.TrimSpace(c.Args.String("symbol")) != ""
		fromGit, fromPatch := c.Args.String("base") != "" || c.Args.Bool("staged"), c.Args.String("diff") != ""
		switch {
		case err != nil:
			return nil, err
		case c.Args.Int("max-callers", 0) < 0:
			return nil, Usagef("--max-callers must not be negative")
		case ofSymbol && (fromGit || fromPatch), fromGit && fromPatch:
			return nil, Usagef("impact takes a symbol, or --diff, or --base and --staged; give one of these")
		case ofSymbol:
			return ask(ctx, c, func(g *query.Graph) (Result, error) { return namedImpact(c, g, depth) })
		case c.Engine == nil:
			return nil, Usagef("the impact of a diff needs a working tree; name a symbol, or run it in a checkout")
		}
		return diffImpact(ctx, c, depth)
	},
}

// namedImpact answers for a symbol or, if none is so named, for a file or folder.
func namedImpact(c *Call, g *query.Graph, depth int) (Result, error) {
	in, err := c.scope(g)
	if err != nil {
		return nil, err
	}
	sym, err := c.symbol(g, "symbol")
	if err == nil {
		return planImpact(c, g, sym, in, depth)
	}
	if unknown, ok := errors.AsType[*query.LookupError](err); ok && !unknown.Ambiguous {
		text := strings.TrimSpace(c.Args.String("symbol"))
		if given, missing := c.place(g, text); missing == nil {
			return pathImpact(c, g, given, depth)
		}
		if f, missing := g.FindFile(text); missing == nil {
			return pathImpact(c, g, f.Path, depth)
		} else if _, claim := query.ClaimOn(text); claim == lang.Source {
			return nil, missing
		}
	}
	return nil, err
}

var impactTool = &MCPTool{
	Name: "impact",
	Description: "Before a refactor, with symbol: every place to edit, and the tests to run. " +
		"After edits, without: what changed, who is affected, what still uses an old name.",
	Params: []Param{{Name: "symbol", Type: String}, {Name: "base", Type: String, Help: "git ref"}, {Name: "staged", Type: Boolean}, mcpIn, mcpCursor},
}

// consequences are the parts of an answer that do not depend on what was asked about.
type consequences struct {
	affected []impact.Affected
	// tests is nil if they were not looked for.
	tests    *impact.Selection
	mentions []query.Mention
	risk     impact.Risk
}

// fill completes the result, whose Envelope is set.
func (r *Impact) fill(c *Call, q consequences) {
	r.Affected, r.Tests, r.Mentions = []Reached{}, []Reached{}, []Mentioned{}
	r.Commands, r.Widened = []string{}, []string{}
	r.Risk, r.Callers = q.risk, impact.CountCallers(q.affected)
	for _, a := range q.affected {
		r.Affected = append(r.Affected, Reached{symbolOf(a.Symbol), a.Depth, !a.Sure})
	}
	for _, m := range q.mentions {
		line, column := m.File.Lines().Position(m.Start, fact.Characters)
		r.Mentions = append(r.Mentions, Mentioned{m.File.Path, line, column, excerpt(m.File, m.Span, longestExcerpt), m.Kind})
	}
	if q.tests != nil {
		for _, t := range q.tests.Tests {
			r.Tests = append(r.Tests, Reached{Symbol: symbolOf(t.Symbol), Depth: t.Distance})
		}
		r.Commands, r.Widened = q.tests.Commands(lang.ByTest), append(r.Widened, q.tests.Widened...)
	}
	switch most := c.Args.Int("max-callers", -1); {
	case most < 0:
	case r.Callers > most:
		r.Refusal = fmt.Sprintf("%s, more than --max-callers %d", phrase.Count(r.Callers, "direct caller"), most)
	case !r.Complete:
		r.Refusal = fmt.Sprintf("at least %s, but the count has gaps, so --max-callers %d cannot be checked", phrase.Count(r.Callers, "direct caller"), most)
	}
}

// findRoutes follows callers all the way, as the choice of tests does, and is left out with it.
func (r *Impact) findRoutes(c *Call, g *query.Graph, changed []lang.Symbol) {
	if r.Routes = []ReachedRoute{}; !c.Args.Bool("no-tests") {
		r.Routes, r.RoutesInDoubt = c.reachedRoutes(g, changed)
		r.Risk = r.Risk.Reaching(len(r.Routes))
	}
}

// head ends the first line, and adds those that no budget cuts.
func (r *Impact) head(start string, q consequences) string {
	head := fmt.Sprintf("%s, %d affected", start, len(r.Affected))
	if q.tests != nil {
		head += ", " + phrase.Count(len(r.Tests), "test")
	}
	head += fmt.Sprintf(", risk %s, %s\n%s", r.Risk.Level, r.verdict(), r.gapLines())
	if r.Refusal != "" {
		head += "FAILED: " + r.Refusal + "\n"
	}
	return head
}

// describe adds the sections on mentions, callers and tests.
func (r *Impact) describe(out *report, q consequences, mentionsHeading string) {
	var detail []string
	var places lang.Groups[string, string]
	for _, m := range r.Mentions {
		if m.Kind == query.InString || m.Kind == query.InFile {
			detail = append(detail, fmt.Sprintf("%s:%d: %s", m.Path, m.Line, m.Text))
		}
		places.Add(fmt.Sprintf("%s (%s)", m.Path, m.Kind), fmt.Sprint(m.Line))
	}
	var passive lang.Groups[string, string]
	for _, m := range r.Mentions[len(detail):] {
		passive.Add(fmt.Sprintf("%s (%s)", m.Path, m.Kind), fmt.Sprint(m.Line))
	}
	out.add(fmt.Sprintf("%s: %d", mentionsHeading, len(r.Mentions)), append(detail, grouped(passive, " ", " ")...), grouped(places, " ", " "))

	r.describeRoutes(out)
	r.describeAffected(out)
	if len(r.Tests) > 0 {
		out.add(fmt.Sprintf("tests, nearest first: %d", len(r.Tests)), testLines(r.Tests))
	}
	if len(r.Commands) > 0 {
		forms := [][]string{r.Commands}
		for _, grain := range []lang.Grain{lang.ByFolder, lang.ByProject} {
			forms = append(forms, append(q.tests.Commands(grain), "# more tests than need be, to be short; --all gives the exact commands"))
		}
		out.sections = append(out.sections, section{heading: "run", forms: forms, shell: true})
	}
	out.add("the choice of tests is not exact", r.Widened)
}

// describeAffected lists the affected by depth. Those that changed too are only counted, and those that are unsure stand apart.
func (r *Impact) describeAffected(out *report) {
	type place struct {
		path string
		line int
	}
	changed := map[place]bool{}
	for _, s := range r.Changed {
		changed[place{s.Path, s.Line}] = s.Change != "" && s.Change != impact.Comments && s.Change != impact.Removed
	}
	var depths lang.Groups[int, Reached]
	var unsure []Reached
	among := map[int]int{}
	for _, a := range r.Affected {
		switch {
		case a.ByName:
			unsure = append(unsure, a)
		case changed[place{a.Path, a.Line}]:
			among[a.Depth]++
		default:
			depths.Add(a.Depth, a)
		}
	}
	for _, depth := range depths.Keys {
		heading := fmt.Sprintf("affected at depth %d: %d", depth, len(depths.Values[depth]))
		if among[depth] > 0 {
			heading += fmt.Sprintf(", besides %d of the changed", among[depth])
		}
		out.add(heading, symbolForms(depths.Values[depth])...)
	}
	out.add(fmt.Sprintf("affected by name only, unresolved: %d", len(unsure)), symbolForms(unsure)...)
}

// symbolForms lists symbols by file, or counts them by file, or by folder.
func symbolForms(symbols []Reached) [][]string {
	var files, folders lang.Groups[string, string]
	for _, s := range symbols {
		files.Add(s.Path, fmt.Sprintf("%s %d", shorten(s.Name, 60), s.Line))
		folders.Add(path.Dir(s.Path)+"/", "")
	}
	return [][]string{grouped(files, ": ", ", "), tallies(files), tallies(folders)}
}

// tallies gives the size of each group.
func tallies(groups lang.Groups[string, string]) []string {
	items := make([]string, len(groups.Keys))
	for i, key := range groups.Keys {
		items[i] = fmt.Sprintf("%s (%d)", key, len(groups.Values[key]))
	}
	return wrapped("", ", ", items)
}

// testLines names the nearest tests of the nearest files. The commands have them all.
func testLines(tests []Reached) []string {
	const mostFiles, mostNames = 12, 3
	var files lang.Groups[string, string]
	for _, t := range tests {
		files.Add(t.Path, shorten(t.Name, 60))
	}
	var lines []string
	for i, file := range files.Keys {
		if i == mostFiles {
			return append(lines, "and in "+phrase.Count(len(files.Keys)-i, "more file")+", listed with --json")
		}
		lines = append(lines, file+": "+phrase.FirstOf(files.Values[file], mostNames))
	}
	return lines
}

// drawImpact returns the chart of what depends on the subjects.
func (c *Call) drawImpact(head string, subjects []lang.Symbol, affected []impact.Affected) string {
	var nodes []mermaid.Node
	for _, sym := range subjects {
		nodes = append(nodes, nodeOf(sym))
	}
	var edges []mermaid.Edge
	for _, a := range affected {
		for _, hit := range a.Uses {
			edges = append(edges, edgeOf(a.Symbol, hit))
		}
	}
	return c.draw(head, nodes, edges)
}
