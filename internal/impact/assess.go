package impact

import (
	"cmp"
	"path"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/worktree"
)

// Diff is what differs between two states of a tree, as far as syntax tells.
type Diff struct {
	Edits []worktree.Edit
	// Changes are ordered by place.
	Changes []Change
	// Others are the files that are no sources.
	Others []worktree.Edit

	// before and after hold the versions of each source, under its last path.
	before, after map[string]*fact.File
	gaps          []fact.Gap
}

// IsRead reports whether [ReadDiff] needs the texts of a file.
func IsRead(file string) bool {
	_, claim := query.ClaimOn(file)
	return claim != lang.Unclaimed || path.Ext(file) == "" // it may be a script
}

// ReadDiff compares the versions of the edited files. extract returns the syntax
// of a text at a path, or nil if that is no source.
func ReadDiff(edits []worktree.Edit, extract func(path, text string) *fact.File) *Diff {
	d := &Diff{Edits: edits, before: map[string]*fact.File{}, after: map[string]*fact.File{}}
	var sources []Versions
	for _, e := range edits {
		if e.Unread != "" {
			d.Others, d.gaps = append(d.Others, e), append(d.gaps, fact.Gap{Path: e.Name(), Reason: e.Unread})
			continue
		}
		var v Versions
		if e.OldPath != "" {
			v.Old = extract(e.OldPath, e.Old)
		}
		if e.Path != "" {
			v.New = extract(e.Path, e.New)
		}
		switch {
		case v.Old == nil && v.New == nil:
			d.Others = append(d.Others, e)
			continue
		case v.New != nil && v.New.Skipped != "":
			d.gaps = append(d.gaps, fact.Gap{Path: e.Path, Reason: v.New.Skipped})
		case v.Old != nil && v.Old.Skipped != "":
			d.gaps = append(d.gaps, fact.Gap{Path: e.Name(), Reason: "its earlier version is unknown, so what was removed is missing: " + v.Old.Skipped})
		case v.New != nil && len(v.New.Broken) > 0:
			d.gaps = append(d.gaps, fact.Gap{Path: e.Path, Reason: "has a syntax error, so its changes may be misread; fix it and ask again"})
		}
		sources, d.before[e.Name()], d.after[e.Name()] = append(sources, v), v.Old, v.New
	}
	d.Changes = Compare(sources)
	slices.SortStableFunc(d.Changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Symbol().Path(), b.Symbol().Path()), a.Symbol().Line()-b.Symbol().Line())
	})
	return d
}

// Suppose returns a diff that changes the bodies of all that is in some files.
func Suppose(g *query.Graph, paths []string) *Diff {
	d := &Diff{}
	for _, path := range paths {
		e, f := worktree.Edit{OldPath: path, Path: path}, g.File(path)
		if d.Edits = append(d.Edits, e); f == nil {
			d.Others = append(d.Others, e)
			continue
		}
		versions := versionsOf(f)
		if module := lang.DeclOf(f, fact.TopLevel); len(versions.Keys) == 0 || hasTopLevelCalls(f) {
			d.Changes = append(d.Changes, Change{Body, module, module})
		}
		for _, id := range versions.Keys {
			sym := versions.Values[id][0].Symbol
			d.Changes = append(d.Changes, Change{Body, sym, sym})
		}
	}
	return d
}

// Keep narrows the diff to some files. Calls in the others still count as edited.
func (d *Diff) Keep(wanted func(path string) bool) {
	unwanted := func(e worktree.Edit) bool { return !wanted(e.Name()) }
	d.Edits, d.Others = slices.DeleteFunc(d.Edits, unwanted), slices.DeleteFunc(d.Others, unwanted)
	d.Changes = slices.DeleteFunc(d.Changes, func(c Change) bool { return !wanted(c.Symbol().Path()) })
	d.gaps = slices.DeleteFunc(d.gaps, func(gap fact.Gap) bool { return !wanted(gap.Path) })
}

// Options say how far to look.
type Options struct {
	// Depth is how many hops of callers are affected.
	Depth int
	// Tests has the tests selected, which follows callers all the way.
	Tests bool
}

// Assessment is what a diff touches.
type Assessment struct {
	Changes   []Changed
	Withdrawn []Withdrawal
	// Leftovers are the places that still name something renamed or removed.
	Leftovers []query.Hit
	// Mentions are of such names, where no compiler would complain.
	Mentions []query.Mention
	// Unadapted are the calls, as they were, of what has another signature, and the
	// interface methods and implementations that keep the old one.
	Unadapted    []query.Hit
	Affected     []Affected
	Dependencies []DependencyChange
	// Tests is nil unless they were asked for.
	Tests *Selection
	Risk  Risk
}

// Changed is a change with what follows from it.
type Changed struct {
	Change
	// Callers counts the declarations outside tests that use it.
	Callers int
	Public  bool
	// Untested is set for code that no test reaches.
	Untested bool
	// Behaviour says what it newly does and no longer does.
	Behaviour []string
}

// Withdrawal is a name that a file no longer exports, though it may still be declared.
// Its symbol has only a name and a file.
type Withdrawal struct {
	lang.Symbol
	Public bool
}

// mostDescribed is the number of changes up to which their behaviour is compared.
// A larger diff is summed up by folder.
const mostDescribed = 200

// Assess finds what depends on a diff.
func Assess(g *query.Graph, repo lang.Repository, d *Diff, o Options) *Assessment {
	for _, gap := range d.gaps {
		g.Doubt(gap)
	}
	a, isPublic := &Assessment{}, PublicIn(repo)
	var origins []Origin
	var seeds []lang.Symbol
	asBefore := d.baseline(g).holds()
	for _, c := range d.Changes {
		changed := Changed{Change: c, Public: isPublic(c.Old) || isPublic(c.New)}
		if c.Kind != Comments {
			origin := Origin{Symbol: c.Symbol()}
			for _, sym := range indexed(g, c) {
				origin.Symbol, seeds = sym, append(seeds, sym)
				origin.Uses = append(origin.Uses, usesOf(g, sym)...)
			}
			left, behind := leftovers(g, c), unadapted(g, c, origin.Uses, asBefore)
			a.Leftovers, a.Unadapted = append(a.Leftovers, left...), append(a.Unadapted, behind...)
			// No edge leads to these any more, so their users are followed from them.
			severed := slices.DeleteFunc(slices.Clone(behind), func(hit query.Hit) bool { return hit.Kind != Declaration })
			for _, hit := range slices.Concat(left, severed) {
				origin.Uses, seeds = append(origin.Uses, hit), append(seeds, hit.Owner())
			}
			changed.Callers = CountCallers(Spread(g, []Origin{origin}, 1))
			if len(d.Changes) <= mostDescribed {
				changed.Behaviour = behaviour(g, c)
			}
			origins = append(origins, origin)
		}
		a.Changes = append(a.Changes, changed)
	}
	addBroken := func(origin Origin) {
		origins, a.Leftovers = append(origins, origin), append(a.Leftovers, origin.Uses...)
		for _, hit := range origin.Uses {
			seeds = append(seeds, hit.Owner())
		}
	}
	for _, origin := range d.withdrawn(g, repo) {
		a.Withdrawn = append(a.Withdrawn, Withdrawal{origin.Symbol, isPublic(origin.Symbol)})
		addBroken(origin)
	}
	for _, origin := range d.orphaned(g, repo, a.Leftovers) {
		addBroken(origin)
	}
	a.Leftovers, a.Unadapted = oncePerPlace(a.Leftovers), oncePerPlace(a.Unadapted)
	a.Affected = Spread(g, origins, o.Depth)
	a.Mentions = staleMentions(g, repo, d.Changes)
	loaded, widened := a.readOthers(g, repo, d.Others)
	if o.Tests {
		a.Tests = SelectTests(g, repo, append(seeds, loaded...))
		a.Tests.Widened = append(widened, a.Tests.Widened...)
		for i := range a.Changes {
			c := &a.Changes[i]
			if now := indexed(g, c.Change); len(now) > 0 && c.Kind != Comments && c.New.Decl != nil && c.New.Kind.IsCode() && !c.New.IsTest() {
				c.Untested = !slices.ContainsFunc(now, a.Tests.Reaches)
			}
		}
	}
	a.Risk = a.risk(len(loaded) > 0, len(g.Gaps()) == 0)
	return a
}

// indexed returns the versions of a changed symbol that the tree has. That may be
// the old one, for a patch that is yet to be applied.
func indexed(g *query.Graph, c Change) []lang.Symbol {
	var found []lang.Symbol
	for _, sym := range []lang.Symbol{c.New, c.Old} {
		if sym.Decl == nil {
			continue
		}
		if f := g.File(sym.Path()); sym.Name == lang.ModuleName && f != nil {
			found = append(found, lang.DeclOf(f, fact.TopLevel))
		} else if now := g.Target(fact.Target{ID: sym.ID, Path: sym.Path()}); now.File != nil {
			found = append(found, now)
		}
	}
	return lang.Distinct(found)
}

// baseline returns the tree as it was before the diff.
func (d *Diff) baseline(g *query.Graph) Baseline {
	return func(path string) *fact.File {
		if old, edited := d.before[path]; edited {
			return old
		}
		return g.File(path)
	}
}

// oncePerPlace keeps the first hit at each place, which several changes may lead to.
func oncePerPlace(hits []query.Hit) []query.Hit {
	seen := map[place]bool{}
	return slices.DeleteFunc(hits, func(hit query.Hit) bool {
		at := place{hit.File.Path, hit.Start}
		again := seen[at]
		seen[at] = true
		return again
	})
}
