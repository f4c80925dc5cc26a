package golang_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/workspace"
)

const (
	store = "package store\n\ntype Store struct{}\n\nfunc (s Store) Get() { s.Get() }\n"

	project = `
-- go.mod --
module example.com/m

go 1.24
-- store/store.go --
` + store + `
-- store/store_test.go --
package store

func helper(s Store) { s.Get() }
-- store/store_windows.go --
package store

var onWindows Store
-- api/api.go --
package api

import "example.com/m/store"

func Use(s store.Store) { s.Get() }
-- other/other.go --
package other

func Alone() { Alone() }
`
)

// index returns the work that it took to bring the index up to date.
func index(t *testing.T, w *testkit.Workspace) ingest.Counters {
	t.Helper()
	before := w.Engine().Counters()
	if _, err := w.Engine().Index(t.Context(), ingest.IndexOptions{}); err != nil {
		t.Fatal(err)
	}
	after := w.Engine().Counters()
	return ingest.Counters{
		Extracted: after.Extracted - before.Extracted, Resolved: after.Resolved - before.Resolved,
		ServerStarts: after.ServerStarts - before.ServerStarts, IndexerRuns: after.IndexerRuns - before.IndexerRuns,
	}
}

func TestWorkIsAvoided(t *testing.T) {
	testkit.NeedsServers(t)
	root := testkit.Project(t, project)
	options := workspace.Options{Root: root, Dir: filepath.Join(t.TempDir(), "index")}
	w := testkit.OpenWith(t, options)
	// The file for Windows needs no server of its own.
	if got, want := index(t, w), (ingest.Counters{Extracted: 5, Resolved: 5, ServerStarts: 1}); got != want {
		t.Errorf("the first index: got %+v, want %+v", got, want)
	}

	withImport := strings.Replace(store, "\n\n", "\n\nimport \"unicode/utf8\"\n\n", 1)
	for _, edit := range []struct {
		name, path, text string
		resolved         int
	}{
		{"a comment", "store/store.go", "// Package store stores.\n" + store, 1},
		{"a body", "store/store.go", strings.Replace(store, "s.Get()", "s.Get()\n\ts.Get()", 1), 1},
		{"an import for a body", "store/store.go", strings.Replace(withImport, "s.Get()", "utf8.Valid(nil)", 1), 1},
		{"a test's signature", "store/store_test.go", "package store\n\nfunc helper(s *Store) {}\n", 1},
		{"a new method, which the unrelated package cannot see", "store/store.go", store + "func (Store) Put() {}\n", 4},
	} {
		testkit.Write(t, root, edit.path, edit.text)
		if got, want := index(t, w), (ingest.Counters{Extracted: 1, Resolved: edit.resolved}); got != want {
			t.Errorf("%s: got %+v, want %+v", edit.name, got, want)
		}
	}

	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	w = testkit.OpenWith(t, options)
	index(t, w)
	answer := w.Text("callers", map[string]any{"symbol": "Store.Get"})
	if got := w.Engine().Counters(); got != (ingest.Counters{}) || !strings.Contains(answer, "2 calls in 2 functions, complete") {
		t.Errorf("an unchanged tree took %+v to answer:\n%s", got, answer)
	}
}

func TestPackageRejoinsTheBuild(t *testing.T) {
	testkit.NeedsServers(t)
	const options = "package lib\n\ntype Options struct{ Name string }\n"
	root := testkit.Project(t, `
-- go.mod --
module example.com/m

go 1.24
-- lib/lib.go --
`+options+`-- app/app.go --
package app

import "example.com/m/lib"

func Use() lib.Options { return lib.Options{Name: "x"} }
`)
	w := testkit.Open(t, root)
	for _, text := range []string{options, "//go:build windows\n\n" + options, options} {
		testkit.Write(t, root, "lib/lib.go", text)
		if answer := w.Text("refs", map[string]any{"symbol": "Options.Name"}); !strings.Contains(answer, "1 use in 1 declaration, complete") {
			t.Errorf("with\n%s\nthe answer is\n%s", text, answer)
		}
	}
}

func TestOtherBuildsAreAskedOnlyWhereTheyCanDiffer(t *testing.T) {
	testkit.NeedsServers(t)
	const common = `
-- go.mod --
module example.com/m

go 1.24
-- use.go --
package m

import "example.com/m/generated"

type file struct{}

func (file) Close() {}

func Use() { open().inner.Close(); _ = generated.Name }
-- open_linux.go --
package m

type handle struct{ inner file }

func open() handle { return handle{} }
-- open_windows.go --
package m

type pipe struct{}

func (pipe) Close() {}
`
	for windows, want := range map[string]struct {
		servers int
		answer  string
	}{
		"type wrapper struct{ inner file }\n\nfunc open() (w wrapper) { return }\n": {1, "no calls, complete"},
		"type wrapper struct{ inner pipe }\n\nfunc open() (w wrapper) { return }\n": {2, "1 call in 1 function, complete"},
	} {
		w := testkit.OpenWith(t, workspace.Options{
			Root: testkit.Project(t, common+windows), Dir: filepath.Join(t.TempDir(), "index"), Env: append(os.Environ(), "GOOS=linux"),
		})
		answer := w.Text("callers", map[string]any{"symbol": "pipe.Close"})
		if got := w.Engine().Counters().ServerStarts; got != want.servers || !strings.Contains(answer, want.answer) {
			t.Errorf("with\n%s%d servers answered\n%swant %+v", windows, got, answer, want)
		}
	}
}

func TestEveryWayToAnotherBuildsTypeIsFollowed(t *testing.T) {
	testkit.NeedsServers(t)
	root := testkit.Project(t, `
-- go.mod --
module example.com/m

go 1.24
-- use.go --
package m

func Use() { dial().Hang(); open().Shut(); second.Name() }
-- native.go --
package m

import "C"

type native struct{}

func (native) Hang() {}

func dial() native { return native{} }
-- pure.go --
//go:build !cgo

package m

type pure struct{}

func (pure) Hang() {}

func dial() pure { return pure{} }
-- open_linux.go --
package m

type file int

func (file) Shut() {}
func (file) Name() {}

func open() file { return 0 }

const second file = 1
-- open_windows.go --
package m

type pipe struct{}
type alias = pipe

func (alias) Shut() {}

func open() pipe { return pipe{} }

type rank int

func (rank) Name() {}

const (
	first rank = iota
	second
)
`)
	w := testkit.OpenWith(t, workspace.Options{
		Root: root, Dir: filepath.Join(t.TempDir(), "index"), Env: append(os.Environ(), "GOOS=linux", "CGO_ENABLED=0"),
	})
	for _, symbol := range []string{"native.Hang", "alias.Shut", "rank.Name"} {
		if answer := w.Text("callers", map[string]any{"symbol": symbol}); !strings.Contains(answer, "1 call in 1 function, complete") {
			t.Error(answer)
		}
	}
}
