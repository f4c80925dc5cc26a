package tool

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/architecture"
	"github.com/sextant-nav/sextant/internal/mermaid"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
)

// Cycle is a set of modules that all import each other, directly or not.
type Cycle struct {
	Modules []string `json:"modules"`
	// Loops are short rounds of imports, which with those of the cycles inside it visit every module.
	Loops [][]CycleImport `json:"loops"`
	// Weak is set when it only closes through imports of types, or between a
	// module and one inside it.
	Weak bool `json:"weak"`
}

// CycleImport is an import on a loop.
type CycleImport struct {
	From string `json:"from"`
	To   string `json:"to"`
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
	// Weak is set for an import of types alone, or of the module around this one.
	Weak bool `json:"weak,omitempty"`
}

// cyclesUnder returns the cycles that have a module under a path.
func cyclesUnder(im *architecture.Imports, in string) []Cycle {
	cycles := []Cycle{}
	for _, found := range im.Cycles() {
		if !slices.ContainsFunc(found.Modules, func(module string) bool { return pathname.Within(module, in) }) {
			continue
		}
		cycle := Cycle{Modules: found.Modules, Weak: found.Weak, Loops: make([][]CycleImport, len(found.Loops))}
		for n, loop := range found.Loops {
			for _, i := range loop {
				line := i.File.Lines().Line(i.Span.Start)
				cycle.Loops[n] = append(cycle.Loops[n], CycleImport{i.From, i.Name, i.File.Path, line, excerpt(i.File, i.Span, longestExcerpt), i.Weak})
			}
		}
		cycles = append(cycles, cycle)
	}
	return cycles
}

func cycleTotals(cycles []Cycle) string {
	weak := len(slices.DeleteFunc(slices.Clone(cycles), func(c Cycle) bool { return !c.Weak }))
	switch {
	case len(cycles) == 0:
		return "no cycles"
	case weak > 0:
		return fmt.Sprintf("%s (%d weak)", phrase.Count(len(cycles), "cycle"), weak)
	}
	return phrase.Count(len(cycles), "cycle")
}

func answerCycles(c *Call, result *Deps, in string) Result {
	result.Total = len(result.Cycles)
	out := &report{head: fmt.Sprintf("deps%s: %s, %s\n%s", within(in), cycleTotals(result.Cycles), result.verdict(), result.gapLines())}
	describeCycles(out, result.Cycles, true)
	if result.text = out.fit(c.budget()); c.Args.Bool("mermaid") {
		var arrows []mermaid.Edge
		for _, cycle := range result.Cycles {
			for _, i := range slices.Concat(cycle.Loops...) {
				arrows = append(arrows, mermaid.Edge{From: mermaid.Node{Key: i.From, Label: i.From}, To: mermaid.Node{Key: i.To, Label: i.To}, Dotted: cycle.Weak})
			}
		}
		result.text = c.draw(out.head, nil, arrows)
	}
	return result
}

// describeCycles gives each cycle's shortest loop and, in full, its others with their imports.
func describeCycles(out *report, cycles []Cycle, full bool) {
	for _, weak := range []bool{false, true} {
		var long, first, short []string
		for _, cycle := range cycles {
			if cycle.Weak != weak {
				continue
			}
			for n, loop := range cycle.Loops {
				names, lines := []string{loop[0].From}, []string{""}
				for _, i := range loop {
					names, lines = append(names, i.To), append(lines, fmt.Sprintf("  %s:%d: %s", i.Path, i.Line, i.Text))
					if i.Weak {
						lines[len(lines)-1] += " (weak)"
					}
				}
				switch lines[0] = strings.Join(names, " → "); {
				case n > 0:
					lines[0] = "and " + lines[0]
				case len(cycle.Loops) > 1:
					lines[0] += fmt.Sprintf(", the shortest loop among %d modules", len(cycle.Modules))
					fallthrough
				default:
					first, short = append(first, lines...), append(short, lines[0])
				}
				long = append(long, lines...)
			}
		}
		heading := "cycles"
		if weak {
			heading = "weak cycles, closed only by imports of types or between nested modules"
		}
		if full {
			out.add(heading, long, first, short)
		} else {
			out.add(heading+" (deps --cycles gives the imports)", short)
		}
	}
}
