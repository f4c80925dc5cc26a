package ingest_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/workspace"
)

const threeFiles = `
-- svc/go.mod --
module example.com/svc

go 1.22
-- svc/kinds.go --
package svc

type A struct{}
type B struct{}

func (A) Run() {}
func (B) Run() {}
-- svc/mk.go --
package svc

type T = A

func mk() (t T) { return }
-- svc/use.go --
package svc

func Use() { mk().Run() }
`

// scipOf returns what scip-go writes for a copy of the project.
func scipOf(t *testing.T, archive string) (data []byte) {
	t.Helper()
	_, err := testkit.Open(t, testkit.Project(t, archive)).Engine().Index(t.Context(), ingest.IndexOptions{
		Via: lang.ViaSCIP, Keep: func(_, path string) (err error) { data, err = os.ReadFile(path); return err },
	})
	assert.NoError(t, err)
	return data
}

// withoutServers opens a worktree on a machine that has no compiler.
func withoutServers(t *testing.T, root string) *testkit.Workspace {
	t.Helper()
	t.Setenv("SEXTANT_HOME", t.TempDir())
	return testkit.OpenWith(t, workspace.Options{
		Root: root, Dir: filepath.Join(t.TempDir(), "index"), Env: []string{"SEXTANT_NO_INSTALL=1", "SEXTANT_ONLY_PATH=1", "PATH="},
	})
}

func TestSCIPFilesFromElsewhere(t *testing.T) {
	testkit.NeedsServers(t)
	index := scipOf(t, threeFiles)
	other := scipOf(t, "-- go.mod --\nmodule other\n-- use.go --\npackage other\n\nvar Something = len(\"\")\n")
	save := func(name string, data []byte, age time.Duration) string {
		path := filepath.Join(t.TempDir(), name)
		assert.NoError(t, os.WriteFile(path, data, 0o644))
		assert.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
		return path
	}

	t.Run("one that fits is enough, and bad ones are refused by name", func(t *testing.T) {
		var packed bytes.Buffer
		z := gzip.NewWriter(&packed)
		_, _ = z.Write(index)
		assert.NoError(t, z.Close())
		w := withoutServers(t, testkit.Project(t, threeFiles))
		w.Text("index", tool.Args{"scip": save("good.scip.gz", packed.Bytes(), -time.Minute)})
		if answer := callers(t, w, tool.Args{"symbol": "A.Run"}); !answer.Complete || answer.Total != 1 {
			t.Fatalf("%+v", answer)
		}
		before := w.Text("export facts", nil)
		for name, data := range map[string][]byte{"empty": nil, "truncated": index[:len(index)-9], "another repository": other} {
			r := w.Try("index", tool.Args{"scip": save("bad.scip", data, 0), "no-reuse": true})
			if r.Exit != tool.ExitBadRequest || !strings.Contains(r.Error.Message, "bad.scip") || !strings.Contains(r.Error.Message, name) {
				t.Errorf("%s: %+v", name, r.Error)
			}
		}
		if w.Text("export facts", nil) != before {
			t.Error("a refused file changed the index")
		}
	})

	t.Run("a stale document is skipped by name", func(t *testing.T) {
		w := withoutServers(t, testkit.Project(t, strings.Replace(threeFiles, "func Use", "// Moved.\nfunc Use", 1)))
		if text := w.Text("index", tool.Args{"scip": save("old.scip", index, -time.Minute)}); !strings.Contains(text, "skipped stale documents, whose files have changed: svc/use.go") {
			t.Error(text)
		}
		if answer := callers(t, w, tool.Args{"symbol": "A.Run"}); answer.Complete || answer.Sites[0].Kind != "name" {
			t.Errorf("%+v", answer)
		}
	})

	t.Run("an older one is unverified though every range fits", func(t *testing.T) {
		root := testkit.Project(t, threeFiles+"-- svc/hide.go --\npackage svc\n")
		old := save("old.scip", index, time.Hour)
		checked := testkit.Open(t, root)
		checked.Text("index", tool.Args{"scip": old})
		if answer := callers(t, checked, tool.Args{"symbol": "A.Run"}); !answer.Complete {
			t.Errorf("with a server to ask: %+v", answer)
		}
		w := withoutServers(t, root)
		w.Text("index", tool.Args{"scip": old})
		if answer := callers(t, w, tool.Args{"symbol": "A.Run"}); answer.Complete || answer.Sites[0].Kind != "direct" || !strings.Contains(answer.Gaps[0].Reason, "unverified") {
			t.Errorf("with none: %+v", answer)
		}
	})
}

func TestAnIndexOfAnotherSystemDoesNotSpeakForThisOne(t *testing.T) {
	testkit.NeedsServers(t)
	const project = `
-- go.mod --
module example.com/m

go 1.22
-- use.go --
package m

type epoll struct{}
type kqueue struct{}

func (epoll) Wait()  {}
func (kqueue) Wait() {}

func Use() { open().Wait() }
-- open_linux.go --
package m

func open() (e epoll) { return }
-- open_darwin.go --
package m

func open() (k kqueue) { return }
`
	t.Setenv("GOOS", "darwin")
	file, data := filepath.Join(t.TempDir(), "darwin.scip"), scipOf(t, project)
	t.Setenv("GOOS", "linux")
	w := testkit.Open(t, testkit.Project(t, project))
	assert.NoError(t, os.WriteFile(file, data, 0o644))
	assert.NoError(t, os.Chtimes(file, time.Time{}, time.Now().Add(time.Minute)))
	w.Text("index", tool.Args{"scip": file})
	for _, symbol := range []string{"epoll.Wait", "kqueue.Wait"} {
		if answer := callers(t, w, tool.Args{"symbol": symbol}); !answer.Complete || answer.Total != 1 {
			t.Errorf("%s: %+v", symbol, answer)
		}
	}
}
