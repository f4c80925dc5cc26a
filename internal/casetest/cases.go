// Package casetest runs the cases under testdata/cases on real servers and
// indexers. A case is a tiny project in one txtar file, with expectations as
// comments on the lines they concern; several on a line are split by ";".
//
//	s.Get()  //@ direct Store.Get in=Handler.Cart
//	r.Get()  //@ interface Store.Get via=Reader.Get
//	x.Get()  //@ none Store.Get
//	type T … //@ impl Reader
//	var t T  //@ ref T
//	func …   //@ implicit T.MarshalJSON
//
// The kinds direct, interface, value and name are sites of callers; none only
// names a symbol whose callers are to be checked. A marker impl is on a
// declaration that impls lists, ref on a line that refs lists, and implicit says
// that callers mentions calls with no site. Quotes allow spaces in a symbol.
//
// Each answer that a symbol has markers for must be exactly those lines. It must
// be complete, unless there is a name marker or the archive's comment has a line
// "incomplete SYMBOL". Dependencies' symbols have no line, so impls may list any.
//
// The files in a folder "edits" hold states of a project; see [RunEdits].
package casetest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

// eachArchive runs a subtest for every txtar file in a folder.
func eachArchive(t *testing.T, dir string, run func(*testing.T, *txtar.Archive)) {
	testkit.NeedsServers(t)
	files, err := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases in %s: %v", dir, err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			run(t, archive)
		})
	}
}

// Run checks the cases in a folder by every route: with nothing resolved, after
// indexing by lsp, by auto, by an indexer and then the server, and by scip alone.
// All but the last must also store the same facts; the last may instead say that
// it is incomplete.
func Run(t *testing.T, dir string) {
	eachArchive(t, dir, func(t *testing.T, archive *txtar.Archive) {
		symbols, err := readExpectations(archive)
		if err != nil || len(symbols) == 0 {
			t.Fatalf("the case needs well-formed markers: %v", err)
		}
		root := testkit.Project(t, string(txtar.Format(archive)))
		before := listFiles(t, root)
		var facts string
		t.Run("lsp", func(t *testing.T) {
			c := checker{t: t, w: testkit.Open(t, root), route: "cold", cold: true}
			c.checkAll(symbols)
			c.route, c.cold = "lsp", false
			facts = c.index(ingest.IndexOptions{Via: lang.ViaLSP})
			c.checkAll(symbols)

			// Where auto runs no indexer it is lsp over again.
			c.route = "auto"
			c.unsettle()
			c.sameFacts(facts, c.index(ingest.IndexOptions{}))
			c.checkAll(symbols)
		})
		t.Run("scip", func(t *testing.T) {
			c := checker{t: t, w: testkit.Open(t, root), route: "scip alone", lenient: true}
			c.index(ingest.IndexOptions{Via: lang.ViaSCIP})
			c.checkAll(symbols)

			c.route, c.lenient = "indexer, then server", false
			c.unsettle()
			c.sameFacts(facts, c.index(ingest.IndexOptions{Indexers: true}))
			c.checkAll(symbols)
		})
		if diff := cmp.Diff(before, listFiles(t, root)); diff != "" {
			t.Errorf("the project was written to (-before +after):\n%s", diff)
		}
	})
}

// checker compares one workspace's answers with a case.
type checker struct {
	t     *testing.T
	w     *testkit.Workspace
	route string
	// cold makes all sites pending before each question.
	cold bool
	// lenient accepts an answer that says it is incomplete, if what it is sure of is right.
	lenient bool
}

// index resolves everything, and returns the facts.
func (c *checker) index(options ingest.IndexOptions) string {
	notes, err := c.w.Engine().Index(c.t.Context(), options)
	if err != nil {
		c.t.Fatalf("%s: %v", c.route, err)
	}
	for _, note := range notes {
		c.t.Logf("%s: %s", c.route, note)
	}
	return c.w.Text("export facts", nil)
}

func (c *checker) sameFacts(want, got string) {
	if diff := diffLines(want, got); want != "" && diff != "" {
		c.t.Errorf("%s: the facts differ from those by lsp (-lsp +%[1]s):\n%s", c.route, diff)
	}
}

// unsettle forgets all meanings, and keeps the servers running.
func (c *checker) unsettle() {
	engine := c.w.Engine()
	snapshot := engine.Snapshot()
	defer snapshot.Close()
	var batch index.Batch
	for _, entry := range snapshot.Entries() {
		batch.Unsettle(entry.Path)
	}
	if err := engine.Store.Commit(&batch); err != nil {
		c.t.Fatal(err)
	}
}

func (c *checker) checkAll(symbols []*expectations) {
	for _, e := range symbols {
		if want := e.ofKinds(callerKinds...); len(want)+len(e.ofKinds(none, implicit)) > 0 || len(e.markers) == 0 {
			c.check("callers", e, want)
		}
		if want := e.ofKinds(impl); len(want) > 0 {
			c.check("impls", e, want)
		}
		if want := e.ofKinds(ref); len(want) > 0 {
			c.check("refs", e, want)
		}
	}
}

// answer has the fields of callers, refs and impls.
type answer struct {
	tool.Sites
	Symbols []tool.Related `json:"symbols"`
}

func (c *checker) check(op string, e *expectations, want []marker) {
	if c.cold {
		c.unsettle()
	}
	fail := func(format string, args ...any) {
		c.t.Errorf("%s: %s %s: %s", c.route, op, e.symbol, fmt.Sprintf(format, args...))
	}
	var got answer
	if err := ask(c.t, c.w, op, e.symbol, &got); err != nil {
		// A dependency's symbol is known only from the sites that mean it.
		if !c.lenient || !strings.Contains(c.w.Text("export facts", nil), "\tpending") {
			fail("%v", err)
		}
		return
	}
	if !got.Complete && len(got.Gaps) == 0 {
		fail("incomplete, with no gap")
	}
	excused := c.lenient && !got.Complete
	missing, extra := match(want, got.items(op))
	if excused {
		missing, extra = nil, slices.DeleteFunc(extra, func(m marker) bool { return m.kind == "name" })
	}
	for _, m := range missing {
		fail("missing %v", m)
	}
	for _, m := range extra {
		fail("unexpected %v", m)
	}
	if !excused && got.Complete == e.incomplete {
		fail("complete is %t; gaps: %v", got.Complete, got.Gaps)
	}
	if !excused && op == "callers" && len(e.ofKinds(implicit)) > 0 && got.Implicit == "" {
		fail("does not say that it can be called implicitly")
	}
}

func (a *answer) items(op string) []marker {
	var items []marker
	for _, s := range a.Symbols {
		if s.Path != "" {
			items = append(items, marker{kind: impl, path: s.Path, line: s.Line})
		}
	}
	for _, s := range a.Sites.Sites {
		item := marker{kind: string(s.Kind), path: s.Path, line: s.Line, in: s.In.Name, via: s.Via}
		if op == "refs" && item.kind != "name" {
			item.kind = ref
		}
		items = append(items, item)
	}
	return items
}

// match returns the markers that no item meets, and the items that meet none. One
// marker covers all the like items on its line.
func match(want, got []marker) (missing, extra []marker) {
	missing = slices.DeleteFunc(slices.Clone(want), func(m marker) bool { return slices.ContainsFunc(got, m.admits) })
	extra = slices.DeleteFunc(got, func(item marker) bool {
		return slices.ContainsFunc(want, func(m marker) bool { return m.admits(item) })
	})
	return missing, extra
}
