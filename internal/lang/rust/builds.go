package rust

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/cfg"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
)

// conditions returns all those under which parts of the file are compiled.
func (s *source) conditions() []cfg.Condition {
	all := []cfg.Condition{s.when}
	for _, when := range s.Conditions {
		all = append(all, s.when.And(when))
	}
	return all
}

func (l *layout) planBuilds() {
	var conditions []cfg.Condition
	for _, s := range l.sources {
		conditions = append(conditions, s.conditions()...)
	}
	slices.Sort(conditions)
	conditions = slices.Compact(conditions)
	l.builds, l.switches = cfg.Plan(conditions, l.chosenFeatures()), cfg.Switches(conditions)

	l.swapped = map[string][]cfg.Condition{}
	for _, s := range l.sources {
		for _, a := range s.Imports {
			if slices.ContainsFunc(s.Imports, func(b extract.ConditionalImport) bool {
				return a.Name == b.Name && a.Path != b.Path && a.When != b.When && (!isStandard(a.Path) || !isStandard(b.Path))
			}) {
				l.swapped[a.Name] = append(l.swapped[a.Name], s.when.And(a.When))
			}
		}
	}
}

func isStandard(path string) bool {
	crate, _, _ := strings.Cut(strings.TrimPrefix(path, "::"), "::")
	return crate == "std" || crate == "core" || crate == "alloc"
}

func (l *layout) swappedInputs() (inputs []string) {
	for name, conditions := range l.swapped {
		for _, when := range conditions {
			inputs = append(inputs, name+" "+string(when))
		}
	}
	slices.Sort(inputs)
	return inputs
}

// chosenFeatures returns the default features, those in the settings and all that
// they turn on, or nil if the settings name none.
func (l *layout) chosenFeatures() map[string]bool {
	named := l.host.Settings.Languages[extract.Language].Features
	if len(named) == 0 {
		return nil
	}
	on := map[string]bool{}
	var turnOn func(features []string)
	turnOn = func(features []string) {
		for _, feature := range features {
			feature = strings.TrimPrefix(feature[strings.LastIndexByte(feature, '/')+1:], "dep:")
			if !on[feature] {
				on[feature] = true
				for _, p := range l.packages {
					turnOn(p.Features[feature])
				}
			}
		}
	}
	turnOn(append([]string{"default"}, named...))
	return on
}

// buildsOf returns the numbers of the builds that meet a condition.
func (l *layout) buildsOf(when cfg.Condition) (numbers []int) {
	for n, b := range l.builds {
		if b.Holds(when) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// conditionAt returns the condition under which an offset of a file is compiled.
func (l *layout) conditionAt(f *fact.File, offset int) cfg.Condition {
	s := l.sources[f.Path]
	if s == nil {
		return ""
	}
	if len(s.Conditions) == 0 {
		return s.when
	}
	regions, ok := l.regions.Get(f.Hash)
	if !ok {
		regions = cfg.Find(token.Scan(f.Source))
		l.regions.Add(f.Hash, regions)
	}
	return s.when.And(regions.At(offset))
}

// Workspaces names the first build that compiles a site, and others in which it
// could mean something that the first lacks.
func (l *layout) Workspaces(in lang.Declarations, f *fact.File, s *fact.Site) []string {
	file := l.sources[f.Path]
	if file == nil {
		return nil
	}
	home := file.crates[0]
	numbers := l.buildsOf(l.conditionAt(f, s.Start))
	if len(numbers) == 0 {
		return nil
	}
	asked := map[int]bool{numbers[0]: true}
	if len(numbers) > 1 {
		for _, when := range l.rivals(in, home, lang.Use{Site: s, File: f}, l.builds[numbers[0]]) {
			if i := slices.IndexFunc(numbers, func(n int) bool { return l.builds[n].Holds(when) }); i >= 0 {
				asked[numbers[i]] = true
			}
		}
	}
	var names []string
	for _, n := range slices.Sorted(maps.Keys(asked)) {
		names = append(names, l.name(workspace{scope: home.scope(), build: n}))
	}
	return names
}

// rivals returns the conditions of what a site could mean and a build lacks.
func (l *layout) rivals(in lang.Declarations, home *crate, use lang.Use, first *cfg.Build) []cfg.Condition {
	conditions := slices.Concat(l.swapped[use.Name], l.swapped[qualifierOf(use)])
	declared := in.Named(use.Name)
	for _, sym := range declared {
		file := l.sources[sym.File.Path]
		when := extract.ShapeOf(sym.Decl).When
		if file == nil || first.Holds(when) || !home.reach[file.crates[0]] || !(language{}).MayMean(use, sym) {
			continue
		}
		hasTwin := slices.ContainsFunc(declared, func(twin lang.Symbol) bool {
			return twin.ID == sym.ID && first.Holds(extract.ShapeOf(twin.Decl).When)
		})
		if !hasTwin {
			conditions = append(conditions, when)
		}
	}
	return conditions
}

// A scope is a set of crates that one server answers for.
type scope string

const (
	inPackages scope = "packages"
	// Loose crates have a server of their own, so that a stray file does not
	// restart the main one, and thousands of test inputs do not slow it.
	loose scope = "loose"
)

func (c *crate) scope() scope {
	if c.isLoose {
		return loose
	}
	return inPackages
}

// workspace says what one server loads.
type workspace struct {
	scope scope
	build int
	// built is the folder of the Cargo workspace whose build scripts and
	// procedural macros are run; the server then answers for that one alone.
	built string
}

// name ends in a digest, so that a server is replaced when its crates change.
func (l *layout) name(w workspace) string {
	name := fmt.Sprintf("%s %d %s", w.scope, w.build, l.digests[w.scope])
	if w.built != "" {
		name += l.buildCode + " " + w.built
	}
	return name
}

func (l *layout) workspaceNamed(name string) (workspace, error) {
	parts := append(strings.SplitN(name, " ", 4), "", "", "")
	build, err := strconv.Atoi(parts[1])
	if err != nil || build < 0 || build >= len(l.builds) {
		return workspace{}, fmt.Errorf("no Rust workspace is named %q", name)
	}
	return workspace{scope(parts[0]), build, parts[3]}, nil
}
