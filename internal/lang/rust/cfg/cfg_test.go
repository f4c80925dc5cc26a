package cfg

import (
	"slices"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/lang/rust/token"
)

func TestRegionsEndWithTheirSubjects(t *testing.T) {
	for _, source := range []string{
		`#[cfg(a)] pub(crate) const fn f<A, B>() where A: X, B: Y { inside } fn outside() {}`,
		`#[derive(inside)] #[cfg(a)] struct S; fn outside() {}`,
		`#[cfg(a)] use x::{y, inside}; use outside;`,
		`struct S { #[cfg(a)] f: Map<K, inside>, outside: u8 }`,
		`match x { #[cfg(a)] S { f } if f => { inside } outside => () }`,
		`{ #[cfg(a)] { inside } if outside {} }`,
		`{ #[cfg(a)] if x { y } else { inside } outside() }`,
		`{ #[cfg(a)] let x = S { y }.inside(); outside() }`,
		`mod m { #![cfg(a)] fn inside() {} } fn outside() {}`,
		`#[cfg(a)] m! { inside } fn outside() {}`,
	} {
		regions := Find(token.Scan(source))
		if in, out := regions.At(strings.Index(source, "inside")), regions.At(strings.Index(source, "outside")); in != "a" || out != "" {
			t.Errorf("%s: inside is under %q, outside under %q", source, in, out)
		}
	}
}

func TestConditionsNest(t *testing.T) {
	source := `#[cfg(test)] mod m { cfg_if! { if #[cfg(unix)] { x } else if #[cfg(any(a, b,))] { inside } } }`
	got := Find(token.Scan(source)).At(strings.Index(source, "inside"))
	if got != "all(test,all(not(unix),any(a,b)))" || !got.TestOnly() {
		t.Errorf("got %s", got)
	}
	if Condition(`any(test,feature="x")`).TestOnly() {
		t.Error("a feature turns it on too")
	}
}

func TestPlanSharesBuilds(t *testing.T) {
	met := []Condition{"unix", "windows", `not(feature="std")`, `all(loom,not(test))`, `all(feature="a",not(feature="b"))`, "not(any(unix,windows))"}
	unmet := []Condition{"any()", `target_os="haiku"`, "all(unix,windows)"}
	builds := Plan(slices.Concat(met, unmet), nil)
	if len(builds) != 3 {
		t.Errorf("got builds %v, want Linux, Windows and WebAssembly", builds)
	}
	for _, c := range slices.Concat(met, unmet) {
		if got := slices.ContainsFunc(builds, func(b *Build) bool { return b.Holds(c) }); got != slices.Contains(met, c) {
			t.Errorf("%s is met: %t", c, got)
		}
	}
}

func TestPlanKeepsToChosenFeatures(t *testing.T) {
	builds := Plan([]Condition{`feature="a"`, `feature="b"`}, map[string]bool{"a": true})
	if len(builds) != 2 || !builds[0].Holds(`feature="a"`) || builds[0].Holds(`feature="b"`) || !builds[1].Holds(`feature="b"`) {
		t.Errorf("got builds %v", builds)
	}
}
