package notes_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/internal/notes"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
	"github.com/sextant-nav/sextant/internal/tool"
)

// plain has no site that needs a compiler, so its tests start none.
const plain = `
-- go.mod --
module example.com/plain
-- store/store.go --
// Package store keeps <b>items</b>.
package store

// Item is something for sale.
type Item struct {
	ID    string
	Cents int
}

// Shelf holds items.
type Shelf struct {
	Width, Depth int
}

func Count() int { return 1 }
-- mail/mail.go --
package mail

type Letter struct {
	To, Body string
}

func Send() {}
`

// project is a repository with its notes in the default folder.
type project struct {
	*testkit.Workspace
	t         *testing.T
	root, dir string
}

func open(t *testing.T, root string) *project {
	return &project{testkit.Open(t, root), t, root, filepath.Join(root, notes.DefaultFolder)}
}

func (p *project) export() (result tool.ExportedNotes) {
	p.t.Helper()
	p.JSON("export markdown", nil, &result)
	return result
}

// files returns the text of each file in the folder.
func (p *project) files() map[string]string {
	p.t.Helper()
	files := map[string]string{}
	p.must(fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(p.dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

func (p *project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// edit replaces a text in a file of the repository.
func (p *project) edit(name, old, with string) {
	p.t.Helper()
	data, err := os.ReadFile(filepath.Join(p.root, name))
	if err != nil || !strings.Contains(string(data), old) {
		p.t.Fatalf("%s has no %q: %v", name, old, err)
	}
	testkit.Write(p.t, p.root, name, strings.ReplaceAll(string(data), old, with))
}

func (p *project) annotate(note, text string) {
	p.t.Helper()
	testkit.Write(p.t, p.dir, note, p.files()[note]+text)
}

func (p *project) checkLinks() {
	p.t.Helper()
	files := p.files()
	for name, text := range files {
		for _, m := range regexp.MustCompile(`\]\((.*?)\)`).FindAllStringSubmatch(text, -1) {
			if _, ok := files[filepath.Join(filepath.Dir(name), m[1])]; !ok {
				p.t.Errorf("%s links to %s, which is missing", name, m[1])
			}
		}
	}
}

func TestNotesOfThreeLanguages(t *testing.T) {
	testkit.NeedsServers(t)
	p := open(t, testkit.Copy(t, testkit.Testdata("shop")))
	if result := p.export(); !result.Complete {
		t.Errorf("gaps: %v", result.Gaps)
	}
	files := p.files()
	assert.Contains(t, files["api/store/Store.md"], "Store holds items in memory.", "`api/store/store.go:35` `func (s *Store) Get(",
		"- `api/store/store.go` sha256:", "- part_of: [`api/store`](package.md)", "- implements: [`Reader`](Reader.md)", "- uses: [`Item`](Item.md)")
	assert.Contains(t, files["api/store/package.md"], "Package store keeps the shop's items.", "- used_by: [`api/cart`](../cart/package.md)")
	assert.Contains(t, files["api/cart/package.md"], "- depends_on: [`api/store`](../store/package.md)")
	assert.Contains(t, files["pricing/src/Percent.md"], "- implements: [`Discount`](Discount.md)", "fn apply(")
	if text := files["pricing/src/Discount.md"]; strings.Count(text, "Percent") != strings.Count(text, "[`Percent`](Percent.md)")*2 {
		t.Errorf("an impl block is listed beside its type:\n%s", text)
	}
	assert.Contains(t, files["web/src/CartClient.md"], "total(")
	p.checkLinks()
}

func TestNotesAreDeterministicAndIgnored(t *testing.T) {
	p, twin := open(t, testkit.Project(t, plain)), open(t, testkit.Project(t, plain))
	p.export()
	twin.dir = filepath.Join(t.TempDir(), "far", "away")
	twin.Text("export markdown", tool.Args{"output": twin.dir})
	if diff := cmp.Diff(p.files(), twin.files()); diff != "" {
		t.Error(diff)
	}
	want := []string{".gitignore", "index.md", "mail/Letter.md", "mail/package.md", "store/Item.md", "store/Shelf.md", "store/package.md"}
	if got := slices.Sorted(maps.Keys(p.files())); !slices.Equal(got, want) {
		t.Errorf("files: %v", got)
	}
	assert.Contains(t, p.files()["store/package.md"], "Package store keeps &lt;b>items&lt;/b>.")
	assert.Contains(t, p.files()["index.md"], "See `Letter`, `Send`.")
	if again := p.export(); again.Written+again.Removed > 0 {
		t.Errorf("a second export changed files: %+v", again.Outcome)
	}
	assert.Contains(t, p.Text("grep", tool.Args{"pattern": "sextant:begin"}), "0 matching lines")
	p.checkLinks()
}

func TestTextFollowsItsSubject(t *testing.T) {
	const letter = "type Letter struct {\n\tTo, Body string\n}\n"
	for name, c := range map[string]struct {
		note, want string
		change     func(p *project)
	}{
		"edited":  {"mail/Letter.md", "mail/Letter.md", func(p *project) { p.edit("mail/mail.go", "To,", "From, To,") }},
		"renamed": {"mail/Letter.md", "mail/Message.md", func(p *project) { p.edit("mail/mail.go", "Letter", "Message") }},
		"moved": {"mail/Letter.md", "store/Letter.md", func(p *project) {
			p.edit("mail/mail.go", letter, "")
			p.edit("store/store.go", "func Count", letter+"func Count")
		}},
		"module renamed": {"mail/Letter.md", "mail/Letter.md", func(p *project) {
			p.edit("go.mod", "plain", "fancy")
			p.export()
			assert.Contains(p.t, p.files()["mail/Letter.md"], "example.com/fancy/mail Letter")
		}},
		"package moved": {"store/package.md", "stock/depot/package.md", func(p *project) {
			p.must(os.Mkdir(filepath.Join(p.root, "stock"), 0o755))
			p.must(os.Rename(filepath.Join(p.root, "store"), filepath.Join(p.root, "stock/depot")))
		}},
		"deleted": {"mail/Letter.md", "mail/Letter.md", func(p *project) { p.must(os.RemoveAll(filepath.Join(p.root, "mail"))) }},
		"deleted, and later added elsewhere": {"mail/Letter.md", "post/Letter.md", func(p *project) {
			p.edit("mail/mail.go", letter, "")
			p.export()
			assert.Contains(p.t, p.files()["mail/Letter.md"], "(removed)")
			assert.Contains(p.t, p.files()["index.md"], "(mail/Letter.md)")
			testkit.Write(p.t, p.root, "post/post.go", "package post\n"+letter)
		}},
		"moved to two places": {"mail/Letter.md", "mail/Letter.md", func(p *project) {
			p.edit("mail/mail.go", letter, "")
			testkit.Write(p.t, p.root, "a/a.go", "package a\n"+letter)
			testkit.Write(p.t, p.root, "b/b.go", "package b\n"+letter)
		}},
		"replaced by a stranger": {"mail/Letter.md", "mail/Letter.md", func(p *project) {
			p.edit("mail/mail.go", letter, "type Queue struct{ Size, Head int }\n")
		}},
		"note renamed": {"mail/Letter.md", "mine.md", func(p *project) {
			p.must(os.Rename(filepath.Join(p.dir, "mail/Letter.md"), filepath.Join(p.dir, "mine.md")))
		}},
		"index": {"index.md", "index.md", func(p *project) { p.edit("mail/mail.go", "Send", "Post") }},
	} {
		t.Run(name, func(t *testing.T) {
			const mine = "\n## Mine\n\nMind the  `gap`. ünï\n"
			p := open(t, testkit.Project(t, plain))
			p.export()
			p.annotate(c.note, mine)
			c.change(p)
			p.export()
			var holders []string
			for name, text := range p.files() {
				if strings.HasSuffix(text, mine) {
					holders = append(holders, name)
				}
			}
			if again := p.export(); !slices.Equal(holders, []string{c.want}) || again.Written+again.Removed+len(again.Problems) > 0 {
				t.Errorf("the text is in %v, want %s; then %+v", holders, c.want, again.Outcome)
			}
			p.checkLinks()
		})
	}
}

func TestAProgramsTextStaysOffOtherPrograms(t *testing.T) {
	const program = "package main\n\nfunc main() {}\n"
	p := open(t, testkit.Project(t, plain+"-- cmd/seed/main.go --\n"+program))
	p.export()
	p.annotate("cmd/seed/package.md", "mine\n")
	p.must(os.RemoveAll(filepath.Join(p.root, "cmd")))
	testkit.Write(t, p.root, "cmd/serve/main.go", program)
	if result := p.export(); !slices.Equal(result.Orphans, []string{"cmd/seed/package.md"}) {
		t.Errorf("%+v", result.Outcome)
	}
}

func TestNotesSayWhatTheyLeaveOut(t *testing.T) {
	testkit.NeedsServers(t)
	source := "package shape\n\ntype Shape interface {\n\tArea() int\n}\n\ntype Box struct{ Side int }\n\nfunc Unit() Box { return Box{1} }\n"
	for i := range 25 {
		source += fmt.Sprintf("\ntype S%02d struct{}\n\nfunc (S%02[1]d) Area() int { return 0 }\n", i)
	}
	p := open(t, testkit.Project(t, plain+"-- shape/shape.go --\n"+source+"-- web/a.ts --\nexport interface Page { a: 1 }\n"))
	if result := p.export(); !result.Complete || strings.Contains(p.files()["shape/Shape.md"], "INCOMPLETE") {
		t.Errorf("gaps: %v", result.Gaps)
	}
	assert.Contains(t, p.files()["shape/package.md"], "Types without a note: `S19`, `S20`, `S21`, `S22`, `S23`, `S24`, `Box`.")
	assert.Contains(t, p.files()["shape/Shape.md"], "- implemented_by: [`S00`](S00.md)", "- implemented_by: `S24 (shape/shape.go)`")

	testkit.Write(t, p.root, "store/width.go", "package store\n\nfunc Widest() Shelf { return Shelf{} }\n")
	testkit.Write(t, p.root, "mail/fit.go", "package mail\n\nimport \"example.com/plain/store\"\n\nvar Room = store.Widest().Width\n")
	testkit.Write(t, p.root, "shape/torn.go", "package shape\n\nfunc Torn( {\n")
	p.export()
	files := p.files()
	assert.Contains(t, files["store/Shelf.md"], "- used_by: [`mail`](../mail/package.md)", "INCOMPLETE: links may be missing; [the index](../index.md)")
	assert.Contains(t, files["index.md"], "## Why links may be missing", "`shape/torn.go`")
	if strings.Contains(files["web/Page.md"], "INCOMPLETE") {
		t.Error("a gap in Go marks a note of TypeScript")
	}
	p.checkLinks()
}

func TestNothingOfTheUsersIsLost(t *testing.T) {
	p := open(t, testkit.Project(t, plain))
	p.export()
	before := p.files()
	windows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	untouched := map[string]string{
		"store/Item.md":  strings.Replace(before["store/Item.md"], "<!-- sextant:end -->", "", 1) + "mine",
		"store/Shelf.md": strings.Replace(before["store/Shelf.md"], `"format":1`, `"format":2`, 1),
		"mail/Letter.md": "all my own",
		"ideas.txt":      "more",
	}
	for name, text := range untouched {
		testkit.Write(t, p.dir, name, text)
	}
	testkit.Write(t, p.dir, "mail/package.md", strings.Replace(before["mail/package.md"], "## Sources", "misplaced\n## Sources", 1))
	testkit.Write(t, p.dir, "store/package.md", windows("---\ntags: [a]\n---\n"+before["store/package.md"]+"below\n"))
	p.edit("store/store.go", "Count", "Total")

	response := p.Try("export markdown", nil)
	assert.Contains(t, response.Output, "not written: store/Item.md: the lines", "not written: store/Shelf.md: a newer Sextant", "saved: mail/package.md.edited-")
	if response.Exit != tool.ExitCheckFails {
		t.Errorf("exit %d", response.Exit)
	}
	after := p.files()
	for name, text := range untouched {
		if after[name] != text {
			t.Errorf("%s was changed to %q", name, after[name])
		}
	}
	assert.Contains(t, after["store/package.md"], windows("---\ntags: [a]\n---\n"), "func Total() int { return 1 }`\r\n", "below\r\n")
	assert.Contains(t, strings.Join(slices.Collect(maps.Values(after)), ""), "misplaced")
	p.checkLinks()
}

func TestNamesThatDifferInCaseGetFilesOfTheirOwn(t *testing.T) {
	p := open(t, testkit.Project(t, "-- a.ts --\nexport interface Index { a: 1 }\nexport interface Package { a: 1 }\n"+
		"export interface Url { a: 1 }\nexport interface URL { b: 1 }\n-- b.ts --\nexport interface Url { c: 1 }\n"))
	p.export()
	folded := map[string]bool{}
	for name := range p.files() {
		folded[strings.ToLower(name)] = true
	}
	if len(folded) != 8 { // five types, the package, the index and .gitignore
		t.Errorf("files: %v", folded)
	}
	p.checkLinks()
}

func TestFoldersThatAreRefused(t *testing.T) {
	p := open(t, testkit.Project(t, plain))
	for _, output := range []string{p.root, filepath.Join(p.root, "store"), filepath.Join(p.root, "go.mod")} {
		if r := p.Try("export markdown", tool.Args{"output": output}); r.Exit != tool.ExitBadRequest {
			t.Errorf("%s: %+v", output, r)
		}
	}
	outside := t.TempDir()
	p.must(os.Symlink(outside, filepath.Join(p.root, ".sextant")))
	if r := p.Try("export markdown", nil); r.Exit != tool.ExitBadRequest {
		t.Errorf("through a link: %+v", r)
	}
	p.must(os.Remove(filepath.Join(p.root, ".sextant")))

	p.export()
	p.must(os.RemoveAll(filepath.Join(p.dir, "mail")))
	p.must(os.Symlink(outside, filepath.Join(p.dir, "mail")))
	assert.Contains(t, p.Try("export markdown", nil).Output, "not written: mail/package.md: a symbolic link")
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Errorf("written outside: %v", entries)
	}

	held, err := notes.Open(p.dir)
	p.must(err)
	assert.Contains(t, p.Try("export markdown", nil).Error.Error(), "another export")
	p.must(held.Close())
}

func TestSummariesAreNotReadThroughALink(t *testing.T) {
	p, outside := open(t, testkit.Copy(t, testkit.Testdata("shop"))), t.TempDir()
	p.must(os.CopyFS(outside, os.DirFS(testkit.Testdata("format1", "notes"))))
	p.must(os.MkdirAll(filepath.Dir(p.dir), 0o700))
	p.must(os.Symlink(outside, p.dir))
	if shown := p.Text("show", tool.Args{"symbol": "store.Store"}); strings.Contains(shown, "model-written") {
		t.Errorf("a summary from outside the root is shown:\n%s", shown)
	}
}

// The notes in testdata/format1 were written from testdata/shop by the first
// release, with a real model, and then written in. They are never made again.
func TestFormat1OpensWhole(t *testing.T) {
	p := open(t, testkit.Copy(t, testkit.Testdata("shop")))
	p.must(os.CopyFS(p.dir, os.DirFS(testkit.Testdata("format1", "notes"))))
	assert.Contains(t, p.Text("show", tool.Args{"symbol": "store.Store"}), "summary (model-written): ")
	assert.Contains(t, p.Text("map", tool.Args{"path": "api/store"}), "summary (model-written): ")
	if response := p.Try("check", nil); response.Exit != 0 {
		t.Errorf("%+v", response)
	}
	if testing.Short() {
		return // an export starts language servers
	}
	before := p.files()
	result := p.export()
	if result.Summaries != strings.Count(before[notes.SummariesFile], "\n") || result.Stale+len(result.Saved)+len(result.Problems) > 0 ||
		!slices.Equal(result.Orphans, []string{"api/store/Ledger.md"}) || p.files()[notes.SummariesFile] != before[notes.SummariesFile] {
		t.Errorf("%+v", result.Outcome)
	}
	assert.Contains(t, p.files()["api/store/Store.md"], "Not safe for concurrent use.", "**Model-written (")
	assert.Contains(t, p.files()["api/store/Ledger.md"], "The ledger moved to billing.")
}
