package impact

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/query"
)

// A Baseline is an earlier state of the tree. It returns nil for a file that didn't exist.
type Baseline func(path string) *fact.File

// Outdated returns the sites that seem not to have followed a change of a declaration's signature or
// name. No compiler is asked whether a call still fits: a site has followed if its line was rewritten
// since a baseline that had the old signature.
func Outdated(g *query.Graph, change Change, beforeEdit, committed Baseline) []query.Hit {
	if change.Kind == Removed || change.Kind == Renamed {
		var hits []query.Hit
		for _, use := range g.Spelled(change.Old.File.Language, change.Old.Name) {
			if use.State != fact.Resolved {
				hits = append(hits, query.Hit{Use: use, Kind: query.Name, Depth: 1})
			}
		}
		return hits
	}

	isOutdated := func(hit query.Hit) bool { return hasLine(beforeEdit, hit) }
	switch {
	case declares(committed, change.Old):
		isOutdated = func(hit query.Hit) bool { return hasLine(committed, hit) }
	case declares(committed, change.New): // the edit takes a change back
		isOutdated = func(hit query.Hit) bool { return !hasLine(committed, hit) }
	}
	return slices.DeleteFunc(g.Callers(g.Symbol(change.New.ID)), func(hit query.Hit) bool { return !isOutdated(hit) })
}

// declares reports whether a baseline has the symbol with the same signature.
func declares(baseline Baseline, sym lang.Symbol) bool {
	f := baseline(sym.File.Path)
	return f != nil && slices.ContainsFunc(f.Decls, func(d fact.Decl) bool { return d.ID == sym.ID && d.Signature == sym.Signature })
}

// hasLine reports whether the line of a site was in its file at a baseline.
func hasLine(baseline Baseline, hit query.Hit) bool {
	lines := hit.File.Lines()
	line := strings.TrimSpace(hit.File.Text(lines.Span(lines.Line(hit.Start))))
	f := baseline(hit.File.Path)
	return f != nil && strings.Contains(f.Source, line)
}
