package extract

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/index/fact"
)

// relative knows only imports that are paths.
type relative struct{}

func (relative) Candidates(file, specifier string) []string {
	return []string{path.Join(path.Dir(file), specifier)}
}
func (relative) IsThirdParty(string, string) bool { return false }

func read(name, source string) *fact.File {
	f := &fact.File{Path: name, Language: Language, Source: source, Place: fact.Place{Container: "p"}}
	File(f, relative{})
	f.Arrange()
	return f
}

const sample = `import { a } from './a'
/** Doc. */
export function f(n: string): void
export function f(n: any): void { const g = () => a(); function h() {} }
export class C<T> { static m() {} m() {} get x() { return 1 } 'a b' = () => 0; constructor(readonly p: T) {} }
export default { run() {}, data: 1 }
namespace N { export enum E { V } }
const View = () => <p />
describe('s', () => { it.each([1])("t.1", () => {}); it('t.1', () => {}) })
`

func TestDeclarations(t *testing.T) {
	f := read("x.tsx", sample)
	var got []string
	for _, d := range f.Decls {
		got = append(got, strings.TrimPrefix(string(d.ID), "typescript p ")+" "+string(d.Kind))
	}
	want := []string{
		"f function", "f function", "f.g function", "f.h function",
		"C class", "C.m method", "C.m~2 method", "C.x method", `C."a b" method`, "C.constructor constructor", "C.p field",
		"default constant", "default.run method", "N module", "N.E enum", "N.E.V variant", "View component",
		`"s" test`, `"s"."t.1" test`, `"s"."t.1"~2 test`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if d := f.Decls[0]; f.Text(d.Doc) != "/** Doc. */" || d.Signature != "export function f(n: string): void" {
		t.Errorf("doc %q, signature %q", f.Text(d.Doc), d.Signature)
	}
}

func TestOnlyWhatScopesCannotTellIsAsked(t *testing.T) {
	f := read("x.ts", `import { a } from './a'
function f<T>(p: T, { q }: Q) { later(); p; a(); { const a = 1; a } var v; v(); q() }
function later() {}`)
	var got []string
	for _, s := range f.Sites {
		got = append(got, fmt.Sprint(s.Name, " ", s.Role, " ", s.Is(fact.Fixed)))
	}
	want := []string{"a import false", "q value false", "Q type false", "later call true", "a call false", "q call false"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	if f.Sites[0].Same == "" || f.Sites[0].Same != f.Sites[4].Same {
		t.Error("an import and its use do not share a question")
	}
}

func TestValidCodeThatTheGrammarRejectsIsNotBroken(t *testing.T) {
	for _, source := range []string{
		"interface I {\n  <T>(a: T): void\n  // other\n  <T extends X>(): T\n}",
		"export type * from './a'",
		"class C<in T, out U> {}",
		"let a: import('./a').B<C>",
		"const m = await importActual<typeof import('./a')>()",
		"export { a } from './a.json' with { type: 'json' }",
		"type K = keyof readonly any[]",
		"async function f() { await using a = b() }",
		"const B = styled.div<{ a: 1 }>`x`",
		"const a = <a href=\"?a=1&b=2\">c & d</a>",
	} {
		if f := read("x.tsx", source); len(f.Broken) > 0 {
			t.Errorf("%q is broken at %q", source, f.Text(f.Broken[0]))
		}
	}
}

func TestSurface(t *testing.T) {
	for _, c := range []struct {
		name, before, after string
		same                bool
	}{
		{"x.ts", "export const a = f(1)\n", "// why\nexport const a = f( /* one */ 1) // so\n\n", true},
		{"x.ts", "export function f(): A { return a }", "export function f(): A { return b }", true},
		{"x.ts", "export function f() { return a }", "export function f() { return b }", false},
		{"x.ts", "export function f() { return a }", "export function f() { return\na }", false},
		{"x.js", "/** One.\n @param {A} a */ export function f(a) {}", "/** Two.\n @param {A} a */ export function f(a) {}", true},
		{"x.js", "/** @type {import('@/t').A} */ export let a", "/** @type {import('@/t').B} */ export let a", false},
		{"x.js", "/** @returns {A} */ export function f() {}", "/** @returns {B} */ export function f() {}", false},
	} {
		if same := read(c.name, c.before).Surface == read(c.name, c.after).Surface; same != c.same {
			t.Errorf("from %q to %q: same surface is %t", c.before, c.after, same)
		}
	}
}

func TestWhatIsSeenWithoutAnImportUnsettlesEveryFile(t *testing.T) {
	for source, global := range map[string]bool{
		"function f() {}":                        true,
		"export {}; declare global { var a: A }": true,
		"export {}; declare module './a' {}":     true,
		"export function f() {}":                 false,
		"it('a', () => { const f = () => 0 })":   false,
	} {
		if got := slices.Contains(read("x.ts", source).Provides, globalKey); got != global {
			t.Errorf("%q: global is %t", source, got)
		}
	}
}

func TestDamagedTextGivesARecordThatLoads(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	scraps := []string{"", "<<<<<<< HEAD\n", "\xe9", "\r\n", "`", "'", "{", "module.exports = ", "<script>", "/*", "["}
	for range 300 {
		from := random.IntN(len(sample))
		source := sample[:from] + scraps[random.IntN(len(scraps))] + sample[min(from+random.IntN(40), len(sample)):]
		record, err := fact.Encode(read([]string{"x.ts", "x.js", "x.vue", "x.mdx"}[random.IntN(4)], source))
		if err == nil {
			_, err = fact.Decode(record)
		}
		if err != nil {
			t.Fatalf("%v, for:\n%s", err, source)
		}
	}
}

func TestDeepNestingIsANamedGap(t *testing.T) {
	if f := read("x.ts", strings.Repeat("[", 20000)+strings.Repeat("]", 20000)); f.Skipped == "" {
		t.Error("the file was not skipped")
	}
}

func TestImportMetaIsNoSite(t *testing.T) {
	var names []string
	for _, s := range read("x.ts", "import.meta.resolve('a')").Sites {
		names = append(names, s.Name)
	}
	if !slices.Equal(names, []string{"resolve"}) {
		t.Errorf("the sites are %q", names)
	}
}
