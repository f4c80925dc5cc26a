package impact

import (
	"fmt"

	"github.com/sextant-nav/sextant/internal/lang"
)

// Level is how much care a change needs.
type Level string

// The levels of risk.
const (
	Low    Level = "low"
	Medium Level = "medium"
	High   Level = "high"
)

// Risk is the level of the gravest of its reasons, which come gravest first.
type Risk struct {
	Level   Level    `json:"level"`
	Reasons []string `json:"reasons"`
	// levels has that of each reason.
	levels []Level
}

// The numbers of direct callers, or of routes, from which a change is of medium and of high risk.
const (
	several = 10
	many    = 50
)

func levelOf(count int) Level {
	switch {
	case count >= many:
		return High
	case count >= several:
		return Medium
	}
	return Low
}

// Reaching returns the risk of the same change, given how many routes and consumers run it.
func (r Risk) Reaching(routes int) Risk {
	if routes == 0 {
		return r
	}
	var all reasons
	all.Add(levelOf(routes), fmt.Sprintf("routes and consumers that run it: %d", routes))
	for i, level := range r.levels {
		all.Add(level, r.Reasons[i])
	}
	return all.risk()
}

type reasons struct{ lang.Groups[Level, string] }

// add notes a reason about some things, if there are any.
func (r *reasons) add(level Level, format string, names []string) {
	if len(names) > 0 {
		r.Add(level, fmt.Sprintf(format, some(names)))
	}
}

func (r *reasons) addCommon(callers int, complete bool) {
	r.Add(levelOf(callers), fmt.Sprintf("direct callers outside tests: %d", callers))
	if !complete {
		r.Add(Medium, "the answer has gaps, so more may be affected")
	}
}

func (r *reasons) risk() Risk {
	risk := Risk{Level: Low}
	for _, level := range []Level{High, Medium, Low} {
		for _, reason := range r.Values[level] {
			risk.Reasons, risk.levels = append(risk.Reasons, reason), append(risk.levels, level)
		}
	}
	if len(risk.levels) > 0 {
		risk.Level = risk.levels[0]
	}
	return risk
}

// risk weighs a diff. runs says whether its files that are no sources bear on code.
func (a *Assessment) risk(runs, complete bool) Risk {
	var left, unadapted, broken, untested, dependencies []string
	for _, hit := range a.Leftovers {
		if hit.Of.Name == lang.ModuleName {
			left = append(left, hit.Of.Path())
		} else {
			left = append(left, hit.Of.ID.Display())
		}
	}
	for _, hit := range a.Unadapted {
		unadapted = append(unadapted, hit.Of.ID.Display())
	}
	for _, c := range a.Changes {
		runs = runs || c.Kind != Comments
		if c.Public && (c.Kind == Signature || c.Kind == Removed || c.Kind == Renamed) {
			broken = append(broken, c.Old.ID.Display())
		}
		if c.Untested {
			untested = append(untested, c.New.ID.Display())
		}
	}
	for _, w := range a.Withdrawn {
		if w.Public {
			broken = append(broken, w.Name)
		}
	}
	for _, c := range a.Dependencies {
		dependencies = append(dependencies, c.Requirement().Name)
	}
	var r reasons
	if !runs && len(dependencies) == 0 && complete {
		r.Add(Low, "no code changed")
		return r.risk()
	}
	r.add(High, "still named, though renamed or removed: %s", left)
	r.add(High, "public API removed, renamed or with another signature: %s", broken)
	r.add(Medium, "calls not edited since the signature changed: %s", unadapted)
	r.add(Medium, "changed code that no test reaches: %s", untested)
	r.add(Medium, "changed dependencies: %s", dependencies)
	r.addCommon(CountCallers(a.Affected), complete)
	return r.risk()
}

// Risk weighs a change to the plan's symbol.
func (p *Plan) Risk(callers int, tested, complete bool) Risk {
	var r reasons
	var bound, mentions []string
	for _, sym := range p.Bound {
		bound = append(bound, sym.ID.Display())
	}
	for _, m := range p.Mentions {
		if m.MayRun() {
			mentions = append(mentions, m.File.Path)
		}
	}
	r.add(High, "a dependency fixes its name and signature: %s", bound)
	if p.Public {
		r.Add(Medium, "public API: other repositories may use it")
	}
	if p.Implicit != "" && len(bound) == 0 {
		r.Add(Medium, "it may be called with no site, "+p.Implicit)
	}
	r.add(Medium, "its name is where no compiler checks it: %s", mentions)
	if !tested {
		r.Add(Medium, "no test reaches it")
	}
	r.addCommon(callers, complete)
	return r.risk()
}
