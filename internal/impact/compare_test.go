package impact_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/impact"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/worktree"
)

func TestKindsOfChanges(t *testing.T) {
	w := testkit.Open(t, testkit.Project(t, `
-- go.mod --
module example.com/m
-- a.go --
-- a.ts --
-- Cargo.toml --
[package]
name = "m"
-- src/lib.rs --
`))
	if err := w.Engine().Refresh(); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ file, old, now, want string }{
		{"a.go", "func f() { g(1) }", "func f() { g(2) }", "f body"},
		{"a.go", "func f() { g(1) }", "// f is.\nfunc f() {\n\tg(1) // one\n}", "f comments"},
		{"a.go", `func f() { g("a b") }`, `func f() { g("a  b") }`, "f body"},
		{"a.go", "func f(a int) {}", "func f(\n\ta int,\n) {}", "f comments"},
		{"a.go", "func f(a int) {}", "func f(a int64) {}", "f signature"},
		{"a.go", "func (t T) f(a, b int) error {}", "func (r T) f(x int, y int) (err error) {}", "T.f body"},
		{"a.go", "func f(from, to int) {}", "func f(to, from int) {}", "f signature"},
		{"a.go", "type I interface{ M(a int) }", "type I interface{ M(b int) }", "I.M body"},
		{"a.go", "type T struct{ A int }\nfunc (t *T) M() *T { return t }\nfunc f(t T) {}", "type U struct{ A int }\nfunc (t *U) M() *U { return t }\nfunc f(t U) {}", "U renamed, f body"},
		{"a.go", "type T struct{}\nfunc (T) M() { a() }", "type U struct{}\nfunc (U) M() { b() }", "U renamed, U.M body"},
		{"a.go", "type T struct{ A int }", "type U struct{ B int }", "T removed, U added"},
		{"a.go", "func f() { f() }", "func g() { g() }", "g renamed"},
		{"a.go", "func f() { a() }", "func g() { b() }", "f removed, g added"},
		{"a.go", "type T struct {\n\tA int\n}", "type T struct {\n\tA int\n\tB int\n}", "T.B added"},
		{"a.go", "const N = 1", "const N = 2", "N body"},
		{"a.go", "const (\n\tA = iota\n\tC\n)", "const (\n\tA = iota\n\tB\n\tC\n)", "B added, C body"},
		{"a.go", "//go:embed a\nvar s string", "//go:embed b\nvar s string", "s body"},
		{"a.go", "func f() {}", "import (\n\t\"os\"\n)\nfunc f() { os.Exit(1) }", "f body"},
		{"a.go", "import \"math/rand\"\nfunc f() { rand.Read(nil) }", "import \"crypto/rand\"\nfunc f() { rand.Read(nil) }", "<module> body"},
		{"a.ts", "class A {\n  m() { return 1 }\n}", "class A {\n  m() { return 2 }\n}", "A.m body"},
		{"a.ts", "export const f = (a: number) => a", "export const f = (a: string) => a", "f signature"},
		{"a.ts", "export function f() {}", "function f() {}", "f signature"},
		{"a.ts", "const N = 1", "export const N = 1", "N body"},
		{"a.ts", "function f(a: Map<K, V>, b?, ...c) {}", "function f(x: Map<K, V>, y?, ...z) {}", "f body"},
		{"a.ts", "function f(a: Map<K, V, W>) {}", "function f(a: Map<K, U, W>) {}", "f signature"},
		{"a.ts", "function f({ a }: T) {}", "function f({ b }: T) {}", "f signature"},
		{"a.ts", "class A {\n  constructor(public a: T) {}\n}", "class A {\n  constructor(public b: T) {}\n}", "A.constructor signature"},
		{"a.ts", "class A {\n  n = 1\n  m() { return new A() }\n}", "class B {\n  n = 1\n  m() { return new B() }\n}", "B renamed"},
		{"a.ts", "app.use({\n  limit: 1,\n})", "app.use({\n  limit: 2,\n})", "<module> body"},
		{"a.ts", "it('a', () => { f(1) })\nit('b', () => {})", "it('a', () => { f(2) })\nit('b', () => {})", "a body"},
		{"src/lib.rs", "fn f(&self, a: u8) {}", "fn f(&self, mut b: u8) {}", "f body"},
		{"src/lib.rs", "fn f(a: (A, B)) {}", "fn f(a: (A, C)) {}", "f signature"},
		{"src/lib.rs", "struct S { a: u8 }\nimpl S {\n fn m() {}\n}\nimpl Drop for S {\n fn drop(&mut self) {}\n}", "struct R { a: u8 }\nimpl R {\n fn m() {}\n}\nimpl Drop for R {\n fn drop(&mut self) {}\n}", "R renamed"},
		{"src/lib.rs", "struct S;", "#[derive(Clone)]\nstruct S;", "S body"},
		{"src/lib.rs", "impl S {\n fn a() {}\n}", "impl S {\n /// Is.\n fn a() {}\n}", "S::a comments"},
		{"src/lib.rs", "enum E {\n A,\n}", "enum E {\n A,\n B,\n}", "E::B added"},
	} {
		start := map[bool]string{true: "package m\n"}[c.file == "a.go"]
		edit := worktree.Edit{OldPath: c.file, Path: c.file, Old: start + c.old + "\n", New: start + c.now + "\n"}
		var got []string
		for _, change := range impact.ReadDiff([]worktree.Edit{edit}, w.Engine().ExtractText).Changes {
			got = append(got, fmt.Sprint(change.Symbol().ID.Display(), " ", change.Kind))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%q to %q: got %q, want %q", c.old, c.now, got, c.want)
		}
	}
}

func TestLargeAnswersKeepToTheBudget(t *testing.T) {
	testkit.NeedsServers(t)
	const files = 500
	var archive strings.Builder
	archive.WriteString("-- go.mod --\nmodule example.com/m\n-- hub/hub.go --\npackage hub\nfunc Hub(int) {}\n")
	for i := range files {
		fmt.Fprintf(&archive, "-- area%d/file%d.go --\npackage area\nimport \"example.com/m/hub\"\nfunc Function%d() { hub.Hub(1) }\n", i%5, i, i)
	}
	p := newPlayer(t, archive.String())
	p.shell("perl -pi -e 's/Hub\\(1/Hub(2/' area*/*.go")
	for question, wanted := range map[string][]string{
		"impact":     {"500 declarations changed in 500 files", "area4/: 100 body"},
		"impact Hub": {"501 places to edit", "go on with --cursor"},
		"review":     {"500 unused functions", "Hub (hub/hub.go:2): 500 callers"},
	} {
		p.ask(strings.Fields(question))
		for _, text := range wanted {
			p.play("+ " + text)
		}
		if size := tool.Tokens(p.response.Output); size > 4000 {
			t.Errorf("%s takes %d tokens", question, size)
		}
	}
}

func TestAnswersWithNoCheckout(t *testing.T) {
	testkit.NeedsServers(t)
	w := testkit.Open(t, testkit.Project(t, `
-- go.mod --
module example.com/m
-- a/a.go --
package a
import "example.com/m/b"
func A() { b.B() }
-- b/b.go --
package b
func B() {}
`))
	w.Text("index", tool.Args{"via": "lsp"})
	for want, request := range map[string]tool.Request{
		"2 places to edit":     {Op: "impact", Args: tool.Args{"symbol": "B"}},
		"1 shortest path":      {Op: "path", Args: tool.Args{"from": "A", "to": "B"}},
		"a → b":                {Op: "deps"},
		"1 unused function":    {Op: "review"},
		"needs a working tree": {Op: "impact"},
	} {
		response, err := tool.Run(t.Context(), tool.Target{Source: w.Engine()}, request)
		if got := fmt.Sprint(response.Output, err); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in\n%s", request.Op, want, got)
		}
	}
}
