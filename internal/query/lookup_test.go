package query_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/testkit"
)

const names = `
-- go.mod --
module example.com/pb/v2
-- core/db.go --
package core

type App interface{ Save() }

type BaseApp struct{}

// Save saves.
func (app *BaseApp) Save() {
	_ = 1
}

func Save() {}

type Wrapper struct{ BaseApp }

type Set[T any] struct{}

func (Set[T]) Add(T) {}
-- my forms/db.go --
package forms

func Load() {}
-- web/package.json --
{"name": "web"}
-- web/context.ts --
export class Context {
  json() {}
  #render() {}
}
it("renders c.json()", () => {})
export class Child extends Context { 'user.created'() {} }
-- grep/Cargo.toml --
[package]
name = "grep-searcher"
version = "0.1.0"
-- grep/src/lib.rs --
mod searcher;
-- grep/src/searcher.rs --
pub struct Searcher<T>(T);
impl<T> Searcher<T> {
    pub fn new() {}
}
impl From<u8> for Searcher<u8> {
    fn from(_: u8) -> Self { todo!() }
}
impl From<u16> for Searcher<u8> {
    fn from(_: u16) -> Self { todo!() }
}
`

// graph returns the syntax of a project, with nothing resolved.
func graph(t testing.TB, archive string) *query.Graph {
	t.Helper()
	engine := testkit.Open(t, testkit.Project(t, archive)).Engine()
	if err := engine.Refresh(); err != nil {
		t.Fatal(err)
	}
	snapshot := engine.Snapshot()
	t.Cleanup(snapshot.Close)
	return query.NewGraph(snapshot)
}

func TestEveryWayToNameASymbol(t *testing.T) {
	g := graph(t, names)
	for want, texts := range map[string][]string{
		"BaseApp.Save": {
			"BaseApp.Save", "core.BaseApp.Save", "(*BaseApp).Save", "(*core.BaseApp).Save", "core.(*BaseApp).Save", " BaseApp.Save() ",
			"example.com/pb/v2/core.BaseApp.Save", "(app *BaseApp) Save", "core/db.go:BaseApp.Save", "./core/db.go:8", "core/db.go:9", "core/db.go:7",
			"Wrapper.Save", "core/db.go:Wrapper.Save", "core/db.go:8:22", "go example.com/pb/v2/core BaseApp.Save",
		},
		"Save":             {"core.Save", "core/db.go:Save"},
		"BaseApp":          {"BaseApp"},
		"App":              {"core/db.go:3"},
		"Set.Add":          {"Set[T].Add", "Add"},
		"Load":             {"my forms/db.go:Load"},
		"Context.json":     {"Context#json", "Context.prototype.json", "json", "context.ts:json", "Child.json"},
		"user.created":     {"user.created", "Child.user.created", `Child."user.created"`, "context.ts:Child.user.created"},
		"Context.#render":  {"Context.#render", "#render", "Context#render"},
		"renders c.json()": {"renders c.json()", "web/context.ts:5"},
		"Searcher::new": {
			"Searcher::new", "Searcher.new", "Searcher<T>::new", "Searcher::<u8>::new", "grep_searcher::Searcher::new",
			"crate::searcher::Searcher::new", "grep/src/searcher.rs:Searcher::new",
		},
		"Searcher<u8>::from": {"<Searcher as From<u8>>::from", "searcher.rs:9"},
	} {
		for _, text := range texts {
			if sym, err := g.Lookup(text); err != nil || sym.ID.Display() != want {
				t.Errorf("%q: %+v, %v; want %s", text, sym.Decl, err, want)
			}
		}
	}
}

func TestCandidatesCanBePastedBack(t *testing.T) {
	g := graph(t, names)
	for text, want := range map[string]int{"Save": 3, "Searcher::from": 2} {
		var e *query.LookupError
		if _, err := g.Lookup(text); !errors.As(err, &e) || !e.Ambiguous {
			t.Fatalf("%q: %v", text, err)
		}
		found := map[fact.ID]bool{}
		for _, candidate := range e.Candidates {
			if sym, err := g.Lookup(candidate); err == nil {
				found[sym.ID] = true
			}
		}
		if len(found) != want {
			t.Errorf("%q: %q name %d symbols, want %d", text, e.Candidates, len(found), want)
		}
	}
}

func TestWhatNamesNothingSaysWhy(t *testing.T) {
	g := graph(t, names)
	for text, want := range map[string]string{
		"BaseApp.Svae":   "core/db.go:BaseApp.Save",
		"Other.Load":     "my forms/db.go:Load",
		"core/db.go:999": "has no line 999",
		"core/db.go:1":   "is in no declaration",
		"core/db.go:9:2": "no symbol is named at",
		"db.go:Save":     "names 2 files",
		"nowhere.go:3":   "no source file",
	} {
		var e *query.LookupError
		if _, err := g.Lookup(text); !errors.As(err, &e) || !strings.Contains(e.Message, want) && slices.Index(e.Candidates, want) != 0 {
			t.Errorf("%q: %+v, want %q", text, e, want)
		}
	}
}

func FuzzLookup(f *testing.F) {
	g := graph(f, names)
	for _, text := range []string{"(*A).b", "<A as B<c>>::d", "a.go:1:1", `"`, "a#b", "go a b", "::", "core/db.go:"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if sym, err := g.Lookup(text); (err == nil) == (sym.Decl == nil) {
			t.Errorf("%q gave %v and %v", text, sym.Decl, err)
		}
	})
}
