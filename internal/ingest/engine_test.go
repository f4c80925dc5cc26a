package ingest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/workspace"
)

func callers(t *testing.T, w *testkit.Workspace, args tool.Args) *tool.Sites {
	t.Helper()
	answer := new(tool.Sites)
	w.JSON("callers", args, answer)
	return answer
}

func TestCheckListsDriftAndMendsNothing(t *testing.T) {
	root := testkit.Copy(t, testkit.Testdata("shop", "api"))
	w := testkit.Open(t, root)
	w.Text("status", nil)
	if r := w.Try("check", nil); r.Exit != 0 {
		t.Fatalf("a fresh index: %+v", r)
	}
	testkit.Write(t, root, "store/new.go", "package store\n")
	testkit.Write(t, root, "cart/cart.go", "package cart\n")
	assert.NoError(t, os.Remove(filepath.Join(root, "report/daily.go")))
	assert.NoError(t, os.Chtimes(filepath.Join(root, "store/store.go"), time.Now(), time.Now()))
	for range 2 {
		r := w.Try("check", nil)
		if r.Exit != 1 || !strings.HasSuffix(r.Output, "\ncart/cart.go: modified\nreport/daily.go: deleted\nstore/new.go: added\n") {
			t.Fatalf("%+v", r)
		}
	}
	if old := callers(t, w, tool.Args{"symbol": "Cart.Swap", "no-refresh": true}); old.Complete || !strings.Contains(old.Gaps[0].Reason, "--no-refresh") {
		t.Errorf("without a refresh: %+v", old)
	}
	if r := w.Try("callers", tool.Args{"symbol": "Cart.Swap"}); r.Exit != tool.ExitBadRequest {
		t.Errorf("a deleted method is still known: %+v", r)
	}
	for _, op := range []string{"check", "verify"} {
		if r := w.Try(op, nil); r.Exit != 0 {
			t.Errorf("%s after a query: %+v", op, r)
		}
	}
}

func TestAQuestionResolvesOnlyWhatItNeedsAndTheBackgroundTheRest(t *testing.T) {
	testkit.NeedsServers(t)
	options := workspace.Options{Root: testkit.Copy(t, testkit.Testdata("shop", "api")), Dir: filepath.Join(t.TempDir(), "index")}
	w := testkit.OpenWith(t, options)
	var status tool.Status
	cold := callers(t, w, tool.Args{"symbol": "Store.Get"})
	if w.JSON("status", nil, &status); !cold.Complete || cold.Total != 4 || status.Pending < status.Sites/2 {
		t.Fatalf("%+v with %d of %d sites pending", cold, status.Pending, status.Sites)
	}
	assert.NoError(t, w.Close())

	options.Watch, options.ServerIdle = true, 100*time.Millisecond
	w = testkit.OpenWith(t, options)
	if again := callers(t, w, tool.Args{"symbol": "Store.Get"}); again.Total != 4 || w.Engine().Counters().ServerStarts > 0 {
		t.Errorf("after reopening: %+v, %+v", again, w.Engine().Counters())
	}
	testkit.Write(t, options.Root, "report/weekly.go", "package report\n\nfunc Weekly() int { return Daily(nil, nil) }\n")
	callers(t, w, tool.Args{"symbol": "Daily"})
	for status.Pending > 0 || len(status.Servers) > 0 {
		time.Sleep(100 * time.Millisecond)
		status = tool.Status{}
		w.JSON("status", nil, &status)
	}
	if !status.Complete {
		t.Errorf("%+v", status.Gaps)
	}
}

func TestACorruptStoreIsSetAsideAndRebuilt(t *testing.T) {
	for name, damage := range map[string]func(data []byte) []byte{
		"MANIFEST-*": func([]byte) []byte { return []byte("garbage") },
		"*.sst":      func(data []byte) []byte { return append(make([]byte, 64), data[64:]...) },
	} {
		var notices []string
		options := workspace.Options{Root: testkit.Copy(t, testkit.Testdata("shop", "api")), Dir: filepath.Join(t.TempDir(), "index")}
		w := testkit.OpenWith(t, options)
		want := w.Text("show", tool.Args{"symbol": "Store.Get"})
		assert.NoError(t, w.Close())
		files, _ := filepath.Glob(filepath.Join(options.Dir, "data", name))
		for _, file := range files {
			data, err := os.ReadFile(file)
			assert.NoError(t, err)
			assert.NoError(t, os.WriteFile(file, damage(data), 0o600))
		}

		options.Notify = func(line string) { notices = append(notices, line) }
		w = testkit.OpenWith(t, options)
		r := w.Do(t.Context(), tool.Request{Op: "show", Args: tool.Args{"symbol": "Store.Get"}}, func(p tool.Progress) { options.Notify(p.Notice) })
		if _, err := os.Stat(options.Dir + ".corrupt"); err != nil || r.Output != want || len(notices) != 1 || !strings.Contains(notices[0], "corrupt") {
			t.Errorf("%s: %+v, notices %q, %v", name, r, notices, err)
		}
	}
}

func TestANameThatABrokenFileHidesIsAGap(t *testing.T) {
	w := testkit.Open(t, testkit.Project(t, "-- go.mod --\nmodule p\n-- a.go --\npackage p\n\nfunc Helper() {}\nfunc Help() {}\n"+
		"-- b.go --\npackage p\n\nfunc Use() {\n\t_ = `unclosed\n\tHelper()\n}\n"))
	if hidden := callers(t, w, tool.Args{"symbol": "Helper"}); hidden.Complete || hidden.Gaps[0].Path != "b.go" {
		t.Errorf("%+v", hidden)
	}
	if absent := callers(t, w, tool.Args{"symbol": "Help"}); !absent.Complete {
		t.Errorf("%+v", absent)
	}
}

func TestABundleMadeWithOtherGeneratedCodeIsNotTrusted(t *testing.T) {
	testkit.NeedsServers(t)
	root := testkit.Project(t, `
-- .gitignore --
gen/
-- kinds.ts --
export class A { run() {} }
export class B { run() {} }
-- use.ts --
import { make } from './gen/client'
make().run()
`)
	generate := func(class string) {
		testkit.Write(t, root, "gen/client.ts", "import * as k from '../kinds'\nexport const make = () => new k."+class+"()\n")
	}
	generate("A")
	ci := testkit.Open(t, root)
	ci.Text("index", nil)
	b, err := ci.Engine().Pack("", nil)
	assert.NoError(t, err)

	generate("B")
	w := testkit.Open(t, root)
	_, err = w.Engine().Adopt(b)
	assert.NoError(t, err)
	if answer := callers(t, w, tool.Args{"symbol": "B.run"}); answer.Total != 1 || answer.Sites[0].Kind != "direct" {
		t.Errorf("%+v", answer)
	}
}
