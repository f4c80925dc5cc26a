package tool_test

import (
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

// The files in testdata/format1 were written from testdata/shop by the first
// release. They are never made again: every later release must open them whole.
func TestFormat1OpensWhole(t *testing.T) {
	stored, err := index.Open(testkit.Copy(t, testkit.Testdata("format1", "store")), index.Options{})
	if err != nil {
		t.Fatal(err)
	}
	b, err := bundle.Load(testkit.Testdata("format1", "shop.bundle"))
	if err != nil {
		t.Fatal(err)
	}
	bundled, err := index.Open("index", index.Options{FS: vfs.NewMem()})
	if err != nil {
		t.Fatal(err)
	}
	var batch index.Batch
	for f := range b.All() {
		batch.Put(f)
	}
	if err := bundled.Commit(&batch); err != nil {
		t.Fatal(err)
	}

	for name, store := range map[string]*index.Store{"store": stored, "bundle": bundled} {
		snapshot := store.Snapshot()
		if problems := snapshot.Verify(); len(problems) > 0 || len(snapshot.Entries()) != 9 {
			t.Errorf("%s: %d files, %v", name, len(snapshot.Entries()), problems)
		}
		snapshot.Close()
		for symbol, totals := range map[string]string{"Store.Get": "4 calls", "CartClient.total": "2 calls", "Percent::apply": "3 calls"} {
			r, err := tool.Run(t.Context(), tool.Target{Source: store}, tool.Request{Op: "callers", Args: tool.Args{"symbol": symbol}})
			if err != nil || !strings.Contains(r.Output, totals) || !strings.Contains(r.Output, ", complete\n") {
				t.Errorf("%s: %v\n%s", name, err, r.Output)
			}
		}
		if err := store.Close(); err != nil {
			t.Error(err)
		}
	}
}
