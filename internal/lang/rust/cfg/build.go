package cfg

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"sync"
)

const (
	// mostBuilds bounds the servers that a repository can need.
	mostBuilds = 5
	// mostFreeAtoms bounds the search for a build that meets one condition.
	mostFreeAtoms = 8
)

// A target is a platform, with the atoms that tell it from the others.
type target struct{ triple, family, os, arch, env, vendor, width, endian string }

// targets are in order of preference. The first is the main build's on every
// machine, so that a repository's facts do not depend on where it is indexed.
var targets = []target{
	{"x86_64-unknown-linux-gnu", "unix", "linux", "x86_64", "gnu", "unknown", "64", "little"},
	{"x86_64-pc-windows-msvc", "windows", "windows", "x86_64", "msvc", "pc", "64", "little"},
	{"aarch64-apple-darwin", "unix", "macos", "aarch64", "", "apple", "64", "little"},
	{"wasm32-unknown-unknown", "wasm", "unknown", "wasm32", "", "unknown", "32", "little"},
	{"x86_64-unknown-linux-musl", "unix", "linux", "x86_64", "musl", "unknown", "64", "little"},
	{"aarch64-unknown-linux-gnu", "unix", "linux", "aarch64", "gnu", "unknown", "64", "little"},
	{"x86_64-unknown-freebsd", "unix", "freebsd", "x86_64", "", "unknown", "64", "little"},
	{"aarch64-linux-android", "unix", "android", "aarch64", "", "unknown", "64", "little"},
	{"aarch64-apple-ios", "unix", "ios", "aarch64", "", "apple", "64", "little"},
	{"wasm32-wasip1", "wasm", "wasi", "wasm32", "p1", "unknown", "32", "little"},
	{"x86_64-pc-windows-gnu", "windows", "windows", "x86_64", "gnu", "pc", "64", "little"},
	{"i686-unknown-linux-gnu", "unix", "linux", "x86", "gnu", "unknown", "32", "little"},
	{"armv7-unknown-linux-gnueabihf", "unix", "linux", "arm", "gnu", "unknown", "32", "little"},
	{"powerpc64-unknown-linux-gnu", "unix", "linux", "powerpc64", "gnu", "unknown", "64", "big"},
}

// decides reports whether the target alone decides an atom, and how.
func (t *target) decides(atom string) (isSet, decided bool) {
	key, value, _ := strings.Cut(atom, "=")
	value = strings.Trim(value, `"`)
	switch key {
	case "true", "rust_analyzer":
		return true, true
	case "false":
		return false, true
	case "unix", "windows":
		return t.family == key, true
	case "target_family":
		return t.family == value, true
	case "target_os":
		return t.os == value, true
	case "target_arch":
		return t.arch == value, true
	case "target_env":
		return t.env == value, true
	case "target_vendor":
		return t.vendor == value, true
	case "target_pointer_width":
		return t.width == value, true
	case "target_endian":
		return t.endian == value, true
	}
	return false, false
}

// Build is one configuration in which to compile a repository.
type Build struct {
	target *target
	// chosen are the atoms on which the conditions that it was made for depend.
	chosen map[string]bool
	// features are those that are on unless chosen otherwise; nil means all.
	features map[string]bool
	madeFor  []predicate
	known    sync.Map // Condition → bool
}

// Target returns the platform's triple.
func (b *Build) Target() string { return b.target.triple }

// IsSet reports whether an atom is set in the repository's crates.
func (b *Build) IsSet(atom string) bool {
	if isSet, decided := b.target.decides(atom); decided {
		return isSet
	}
	if isSet, ok := b.chosen[atom]; ok {
		return isSet
	}
	if feature, ok := strings.CutPrefix(atom, "feature="); ok {
		return b.features == nil || b.features[strings.Trim(feature, `"`)]
	}
	switch atom {
	case "test", "debug_assertions", `panic="unwind"`, `target_feature="sse"`, `target_feature="sse2"`:
		return true
	}
	return strings.HasPrefix(atom, "target_has_atomic=") && atom != `target_has_atomic="128"`
}

// Holds reports whether the build compiles code under a condition.
func (b *Build) Holds(c Condition) bool {
	if c == "" {
		return true
	}
	holds, ok := b.known.Load(c)
	if !ok {
		holds = c.parse().holds(b.IsSet)
		b.known.Store(c, holds)
	}
	return holds.(bool)
}

// String describes the build fully.
func (b *Build) String() string {
	words := []string{b.target.triple}
	for _, atom := range slices.Sorted(maps.Keys(b.chosen)) {
		if !b.chosen[atom] {
			atom = "!" + atom
		}
		words = append(words, atom)
	}
	return strings.Join(append(words, slices.Sorted(maps.Keys(b.features))...), " ")
}

// Switches returns the atoms of the conditions that no target decides, sorted.
func Switches(conditions []Condition) []string {
	var atoms []string
	for _, c := range conditions {
		atoms = c.parse().atoms(atoms)
	}
	atoms = slices.DeleteFunc(atoms, func(atom string) bool {
		_, decided := targets[0].decides(atom)
		return decided
	})
	slices.Sort(atoms)
	return atoms
}

// Plan returns the main build, and a few more for the conditions that it does not
// meet. The main build has tests and the given features on; nil means all.
func Plan(conditions []Condition, features map[string]bool) []*Build {
	main := &Build{target: &targets[0], features: features}
	type need struct {
		when  Condition
		alone *Build
	}
	var needs []need
	for _, c := range conditions {
		if !main.Holds(c) {
			if alone := main.extended(c); alone != nil {
				needs = append(needs, need{c, alone})
			}
		}
	}
	// Common platforms claim their builds first. What any platform can compile
	// comes last, to share one of theirs.
	rank := func(n need) int {
		i := slices.IndexFunc(targets, func(t target) bool { return t == *n.alone.target })
		if i == 0 {
			return 7 // after WebAssembly
		}
		return 2 * i
	}
	slices.SortFunc(needs, func(a, b need) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.when, b.when)) })

	builds := []*Build{main}
	for _, n := range needs {
		placed := false
		for i := 1; i < len(builds) && !placed; i++ {
			if b := builds[i].extended(n.when); b != nil {
				builds[i], placed = b, true
			}
		}
		if !placed && len(builds) < mostBuilds {
			builds = append(builds, n.alone)
		}
	}
	return builds
}

// extended returns the build nearest to b that meets a condition as well as those
// that b was made for, or nil.
func (b *Build) extended(c Condition) *Build {
	p := c.parse()
	free := slices.DeleteFunc(Switches([]Condition{c}), func(atom string) bool {
		_, chosen := b.chosen[atom]
		return chosen
	})
	next := &Build{chosen: map[string]bool{}, features: b.features, madeFor: append(slices.Clone(b.madeFor), p)}
	maps.Copy(next.chosen, b.chosen)
	for _, atom := range free {
		next.chosen[atom] = b.IsSet(atom)
	}
	free = free[:min(len(free), mostFreeAtoms)]
	meetsAll := func() bool {
		return p.holds(next.IsSet) && !slices.ContainsFunc(b.madeFor, func(q predicate) bool { return !q.holds(next.IsSet) })
	}
	for flips := 0; flips <= len(free); flips++ {
		for flipped := range uint(1) << len(free) {
			if bits.OnesCount(flipped) != flips {
				continue
			}
			for i, atom := range free {
				next.chosen[atom] = b.IsSet(atom) != (flipped>>i&1 == 1)
			}
			for i := range targets {
				if next.target = &targets[i]; meetsAll() {
					return next
				}
			}
		}
	}
	return nil
}
