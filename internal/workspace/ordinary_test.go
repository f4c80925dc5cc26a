package workspace_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/workspace"
)

// A form is one way in which a source gets saved. It changes the words NOTE, before a call on its
// line, or ABOVE, on a line between calls, and then the bytes.
type form struct {
	// only, if set, is the extension of the one language whose compiler takes it.
	name, only, note, above string
	save                    func(text string) string
}

var forms = []form{
	{name: "clean"},
	{name: "crlf", save: func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }},
	{name: "bom", save: func(text string) string { return fact.BOM + text }},
	{name: "unended", save: strings.TrimSpace},
	{name: "latin", note: "caf\xe9", above: "\xc0 c\xf4t\xe9"},
	{name: "emoji", note: "😀 é 👩‍🎨"},
	{name: "separators", above: "a\u2028b\fc\u0085"},
	{name: "dé jà #1 50%41 [id]"},
	{name: "return", only: ".ts", above: "a\rb"},
	{name: "wide", only: ".ts", note: "😀", save: func(text string) string {
		wide := []byte{0xFF, 0xFE}
		for _, unit := range utf16.Encode([]rune(text)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		return string(wide)
	}},
}

// A sample is a language's project with one method, and a file that calls it twice: first
// on its first line, where a byte order mark could move columns, or in Go after the package clause.
type sample struct {
	method, project string
	// In path, %s is a form's name; in use and in the declaration of a module, @ is its number.
	path, use, module string
	halfTyped         string
}

var samples = []sample{{
	method: "GoPing", path: "go/use/%s.go",
	project: "-- go/go.mod --\nmodule example.com/m\r\n\r\ngo 1.22\r\n-- go/lib/lib.go --\npackage lib\n\ntype K struct{}\n\nfunc New() K { return K{} }\nfunc (K) GoPing() int { return 1 }\n",
	use: `package use
import "example.com/m/lib"; /* NOTE */ var First@ = lib.New().GoPing()
/* ABOVE */

func Second@() {
	/* NOTE */ lib.New().GoPing()
}
`, halfTyped: "func Third() {\n\tif lib.New().GoPing() > \n",
}, {
	method: "tsPing", path: "ts/use/%s.ts",
	project: "-- ts/package.json --\n" + fact.BOM + "{\"name\": \"m\"}\r\n-- ts/tsconfig.json --\n" + fact.BOM + "{\r\n// caf\xe9\r\n\"compilerOptions\": {\"paths\": {\"~lib\": [\"./lib.ts\"]},}}\r\n" +
		"-- ts/lib.ts --\nexport class K { tsPing() { return 1 } }\nexport const make = () => new K()\n",
	use: `import { make } from "~lib"; /* NOTE */ export const first@ = make().tsPing()
/* ABOVE */
export function second@() {
	/* NOTE */ make().tsPing()
}
`, halfTyped: "export function third() {\n\tif (make().tsPing() > \n",
}, {
	method: "rust_ping", path: "rust/src/%s.rs", module: "#[path = \"%s\"] pub mod m@;\n",
	project: "-- rust/Cargo.toml --\n" + fact.BOM + "[package]\r\nname = \"m\"\r\nversion = \"0.1.0\"\r\nedition = \"2021\"\r\n",
	use: `use crate::K; /* NOTE */ pub fn first() -> i32 { K.rust_ping() }
/* ABOVE */
pub fn second() {
	/* NOTE */ K.rust_ping();
}
`, halfTyped: "pub fn third() {\n\tif K.rust_ping() > \n",
}, {
	method: "py_ping", path: "py/%s_use.py",
	project: "-- py/pyproject.toml --\n[project]\r\nname = \"m\"\r\n-- py/lib.py --\nclass K:\n    def py_ping(self):\n        return 1\ndef make():\n    return K()\n",
	use: `from lib import make; first = ("NOTE", make().py_ping())
# ABOVE
def second():
	print("NOTE", make().py_ping())
`, halfTyped: "def third():\n\tif (make().py_ping() > \n",
}}

// calls returns the places in a text at which the sample's method is called.
func (s sample) calls(path, text string) (places []string) {
	for i, line := range strings.Split(text, "\n") {
		if before, _, ok := strings.Cut(line, s.method+"("); ok {
			places = append(places, fmt.Sprintf("%s:%d:%d", path, i+1, utf8.RuneCountInString(before)+1))
		}
	}
	return places
}

// writeForms writes every sample's use in every form, and returns the calls of each method.
func writeForms(t *testing.T, root string) map[string][]string {
	calls, modules := map[string][]string{}, "pub struct K;\nimpl K { pub fn rust_ping(&self) -> i32 { 1 } }\npub mod linked;\n"
	for _, s := range samples {
		for _, f := range txtar.Parse([]byte(s.project)).Files {
			testkit.Write(t, root, f.Name, string(f.Data))
		}
		for i, f := range forms {
			path := fmt.Sprintf(s.path, f.name)
			if f.only != "" && f.only != filepath.Ext(path) {
				continue
			}
			fill := strings.NewReplacer("@", fmt.Sprint(i), "NOTE", f.note, "ABOVE", f.above, "%s", filepath.Base(path))
			text := fill.Replace(s.use)
			calls[s.method], modules = append(calls[s.method], s.calls(path, text)...), modules+fill.Replace(s.module)
			if f.save != nil {
				text = f.save(text)
			}
			testkit.Write(t, root, path, text)
			if link := map[string]string{"go/use/clean.go": "go/linked.go", "rust/src/clean.rs": "rust/src/linked.rs"}[path]; link != "" {
				symlink(t, strings.TrimPrefix(path, filepath.Dir(link)+"/"), filepath.Join(root, link))
				calls[s.method] = append(calls[s.method], s.calls(link, text)...)
			}
		}
	}
	testkit.Write(t, root, "rust/src/lib.rs", modules)
	return calls
}

func symlink(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Fatal(err)
	}
}

// stats describes all under a folder. Root may write anywhere, so this stands in for a read-only checkout.
func stats(t *testing.T, root string) map[string]string {
	all := map[string]string{}
	err := filepath.WalkDir(root, func(name string, _ fs.DirEntry, _ error) error {
		info, err := os.Lstat(name)
		if err == nil {
			all[name] = fmt.Sprint(info.Size(), info.ModTime())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestOrdinaryFilesAnswerAsCleanOnes(t *testing.T) {
	testkit.NeedsServers(t)
	around := testkit.Project(t, "")
	root, way := filepath.Join(around, "mes projets é #1 100% [x]"), filepath.Join(around, "way")
	calls := writeForms(t, root)
	symlink(t, root, way)
	symlink(t, "..", filepath.Join(root, "ts/around"))
	symlink(t, "loop", filepath.Join(root, "go/loop"))
	before := stats(t, root)
	open := func(t *testing.T) *testkit.Workspace {
		return testkit.OpenWith(t, workspace.Options{Root: way, Dir: filepath.Join(t.TempDir(), strings.Repeat("long é ", 25), "index")})
	}
	check := func(t *testing.T, w *testkit.Workspace) {
		for _, method := range slices.Sorted(maps.Keys(calls)) {
			got, gaps := callers(w, method)
			if diff := cmp.Diff(slices.Sorted(slices.Values(calls[method])), got); diff != "" || gaps != nil {
				t.Errorf("%s\n%s", diff, w.Text("callers", tool.Args{"symbol": method, "brief": true}))
			}
		}
	}
	t.Run("by indexers", func(t *testing.T) {
		w := open(t)
		w.Text("index", tool.Args{"via": "scip"})
		check(t, w)
	})
	w := open(t)
	t.Run("by servers", func(t *testing.T) { check(t, w) })
	if diff := cmp.Diff(before, stats(t, root)); diff != "" {
		t.Errorf("the tree was written to:\n%s", diff)
	}
	if got := w.Text("show", tool.Args{"symbol": way + "/go/use/clean.go:Second0", "in": way + "/go"}); !strings.Contains(got, "GoPing") {
		t.Errorf("a path through the link to the root gave:\n%s", got)
	}

	// A broken file is a gap that hides no call, and spoils no other file.
	for _, s := range samples {
		path := fmt.Sprintf(s.path, "crlf")
		clean := strings.ReplaceAll(s.use, "@", "1")
		call := "\t" + strings.SplitAfter(strings.Split(clean, "\t")[1], "\n")[0]
		for state, text := range map[string]string{
			"conflict":   strings.Replace(clean, call, "<<<<<<< HEAD\n"+call+"=======\n"+call+">>>>>>> other\n", 1),
			"half-typed": clean + s.halfTyped,
		} {
			testkit.Write(t, root, path, text)
			got, gaps := callers(w, s.method)
			want := slices.DeleteFunc(slices.Clone(calls[s.method]), func(place string) bool { return strings.HasPrefix(place, path) })
			for i, place := range got {
				if strings.HasPrefix(place, path) {
					got[i] = strings.TrimSuffix(place, " name")
				}
			}
			want = slices.Sorted(slices.Values(append(want, s.calls(path, text)...)))
			if diff := cmp.Diff(want, got); diff != "" || !slices.Equal(gaps, []string{path}) {
				t.Errorf("%s, %s: gaps in %q\n%s", path, state, gaps, diff)
			}
		}
	}
}
