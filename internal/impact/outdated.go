package impact

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
)

// A Baseline is an earlier state of the tree. It returns nil for a file that didn't exist.
type Baseline func(path string) *fact.File

// Outdated returns the places that seem not to have followed one edit's change of a name or a
// signature: what [Assess] calls leftovers and unadapted. Earlier edits may have changed the
// signature too, so calls are compared with the last commit if that has either version.
func Outdated(g *query.Graph, c Change, beforeEdit, committed Baseline) []query.Hit {
	if c.Kind != Signature {
		return leftovers(g, c)
	}
	isBehind := beforeEdit.holds()
	switch asCommitted := committed.holds(); {
	case committed.declares(c.Old):
		isBehind = asCommitted
	case committed.declares(c.New): // the edit takes a change back
		isBehind = func(hit query.Hit) bool { return !asCommitted(hit) }
	}
	return unadapted(g, c, usesOf(g, g.Symbol(c.New.ID)), isBehind)
}

// unadapted returns those of a symbol's uses and partners that are behind a change of its
// signature. No compiler is asked whether they still fit.
func unadapted(g *query.Graph, c Change, uses []query.Hit, isBehind func(query.Hit) bool) []query.Hit {
	// A class without a constructor is called as if it had an empty one.
	if c.Kind != Signature && (c.Kind != Added || c.New.Kind != fact.Constructor) {
		return nil
	}
	callsFit := takesOldCalls(c)
	return slices.DeleteFunc(slices.Concat(uses, partners(g, c)), func(hit query.Hit) bool {
		return !hit.Of.Kind.IsCode() || callsFit && hit.Role == fact.RoleCall || !isBehind(hit)
	})
}

// takesOldCalls reports whether a signature only gained parameters that a call may leave out.
func takesOldCalls(c Change) bool {
	positional, ok := all.Named(c.New.File.Language).(lang.Positional)
	if !ok || c.Old.Decl == nil || c.Old.Is(fact.Exported) && !c.New.Is(fact.Exported) {
		return false
	}
	old, now := compact(c.Old.Signature), compact(c.New.Signature)
	same := 0
	for same < min(len(old), len(now)) && old[same] == now[same] {
		same++
	}
	added, onlyGrew := strings.CutSuffix(now[same:], old[same:])
	isOwnList := strings.Count(old[:same], "(")-strings.Count(old[:same], ")") == 1 // and not that of a callback
	return onlyGrew && isOwnList && strings.HasPrefix(old[same:], ")") && positional.IsOptional(strings.TrimPrefix(added, ","))
}

// declares reports whether the baseline has the symbol with the same signature.
func (b Baseline) declares(sym lang.Symbol) bool {
	f := b(sym.File.Path)
	return f != nil && slices.ContainsFunc(f.Decls, func(d fact.Decl) bool { return d.ID == sym.ID && d.Signature == sym.Signature })
}

// holds returns a function that reports whether the baseline has a call with the same
// arguments, or a declaration with the same signature.
func (b Baseline) holds() func(query.Hit) bool {
	codes := map[string]string{}
	return func(hit query.Hit) bool {
		old := b(hit.File.Path)
		switch {
		case old == nil:
			return false
		case old.Source == hit.File.Source:
			return true
		case hit.Kind == Declaration:
			return b.declares(hit.Owner())
		}
		if _, known := codes[old.Path]; !known {
			codes[old.Path] = code(old, fact.Spans{fact.NewSpan(0, len(old.Source))})
		}
		return strings.Contains(codes[old.Path], callAt(hit.File, hit.Site))
	}
}
