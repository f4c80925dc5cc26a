package rust_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

// In this project the root is app. The types of two receivers come from files that are not its sources.
const withInputs = `
-- app/Cargo.toml --
[package]
name = "app"
version = "0.1.0"
edition = "2021"

[dependencies]
near = { path = "../near" }
-- app/build.rs --
fn main() {
    let kind = std::fs::read_to_string("schema/kind.txt").unwrap();
    let out = std::env::var("OUT_DIR").unwrap();
    std::fs::write(out + "/made.rs", format!("pub fn made() -> {kind} {{ {kind} }}")).unwrap();
}
-- app/schema/kind.txt --
Cat
-- app/src/lib.rs --
include!(concat!(env!("OUT_DIR"), "/made.rs"));

pub struct Cat;
pub struct Dog;
impl Cat { pub fn feed(&self) {} }
impl Dog { pub fn feed(&self) {} }

pub fn by_script() { made().feed() }
pub fn by_dependency() { near::pick(Cat, Dog).feed() }
-- near/Cargo.toml --
[package]
name = "near"
version = "0.1.0"
edition = "2021"

[dependencies]
far = { path = "../far" }
-- near/src/lib.rs --
pub use far::choice::pick;
-- far/Cargo.toml --
[package]
name = "far"
version = "0.1.0"
edition = "2021"
-- far/src/lib.rs --
pub mod choice;
-- far/src/choice.rs --
pub fn pick<A, B>(a: A, _: B) -> A { a }
`

func TestEditsToInputsOutsideTheSourcesAreNoticed(t *testing.T) {
	testkit.NeedsServers(t)
	top := testkit.Project(t, withInputs)
	w := testkit.Open(t, filepath.Join(top, "app"))
	expect := func(totals string) {
		t.Helper()
		if got, _, _ := strings.Cut(w.Text("callers", tool.Args{"symbol": "Dog::feed"}), "\n"); !strings.HasSuffix(got, totals+", complete") {
			t.Fatalf("got %q, want %q", got, totals)
		}
	}
	expect("no calls")
	for file, text := range map[string]string{"app/schema/kind.txt": "Dog", "far/src/choice.rs": "pub fn pick<A, B>(_: A, b: B) -> B { b }"} {
		testkit.Write(t, top, file, text)
		if drift, err := w.Engine().Drift(); err != nil || len(drift) == 0 {
			t.Errorf("the edit to %s is not noticed: %v", file, err)
		}
		if err := w.Engine().Refresh(); err != nil {
			t.Fatal(err)
		}
	}
	expect("2 calls in 2 functions")
}
