package publish

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/workspace"
	"github.com/sextant-nav/sextant/scipimport"
)

// run runs a step, and returns its log.
func run(t *testing.T, s Step) (log string, whole bool, err error) {
	t.Helper()
	s.Print = func(line string) { log += line + "\n" }
	s.Notify, s.Commit = s.Print, "0123456789abcdef0123456789abcdef01234567"
	whole, err = s.Run(t.Context())
	return log, whole, err
}

// bundleOf runs a step that must succeed, and returns its bundle's file and bytes.
func bundleOf(t *testing.T, s Step) (string, []byte) {
	t.Helper()
	s.Output = filepath.Join(t.TempDir(), "out.bundle")
	if log, whole, err := run(t, s); err != nil || !whole {
		t.Fatalf("%v\n%s", err, log)
	}
	data, err := os.ReadFile(s.Output)
	if err != nil {
		t.Fatal(err)
	}
	return s.Output, data
}

func TestOneCommitIndexedInCI(t *testing.T) {
	testkit.NeedsServers(t)
	shop := testkit.Copy(t, testkit.Testdata("shop"))
	scipFile := filepath.Join(t.TempDir(), "all.scip")
	file, whole := bundleOf(t, Step{Build: Build{Root: shop}, SCIPOutput: scipFile})
	rebuilt := testkit.Open(t, shop).Text("export facts", nil)

	t.Run("the merged SCIP file has paths from the root", func(t *testing.T) {
		ix, err := scipimport.Read(scipFile)
		if err != nil {
			t.Fatal(err)
		}
		var paths string
		for _, doc := range ix.Documents {
			paths += " " + doc.Path
		}
		for _, want := range []string{" api/store/store.go", " web/src/client.ts", " pricing/src/lib.rs"} {
			if !strings.Contains(paths, want) {
				t.Errorf("no%s among%s", want, paths)
			}
		}
	})

	t.Run("a machine with no servers answers from it", func(t *testing.T) {
		t.Setenv("SEXTANT_HOME", t.TempDir())
		server := httptest.NewServer(http.FileServer(http.Dir(filepath.Dir(file))))
		defer server.Close()
		w := testkit.OpenWith(t, workspace.Options{
			Root: testkit.Copy(t, shop), Dir: filepath.Join(t.TempDir(), "index"), Env: []string{"SEXTANT_NO_INSTALL=1", "SEXTANT_ONLY_PATH=1", "PATH="},
		})
		w.Text("pull", tool.Args{"from": server.URL + "/out.bundle"})
		for _, symbol := range []string{"Store.Get", "CartClient.total", "Percent::apply"} {
			var answer tool.Sites
			if w.JSON("callers", tool.Args{"symbol": symbol}, &answer); !answer.Complete || answer.Total < 2 {
				t.Errorf("%s: %+v", symbol, answer)
			}
		}
		if diff := cmp.Diff(rebuilt, w.Text("export facts", nil)); diff != "" || w.Engine().Counters().Extracted > 0 {
			t.Errorf("%+v\n%s", w.Engine().Counters(), diff)
		}

		bad := t.TempDir()
		testkit.Write(t, bad, "cut.bundle", string(whole[:len(whole)/2]))
		foreign, _ := bundleOf(t, Step{Build: Build{Root: testkit.Project(t, "-- go.mod --\nmodule other\n-- o.go --\npackage other\n")}})
		for path, cause := range map[string]string{filepath.Join(bad, "cut.bundle"): "truncated", foreign: "another repository"} {
			r := w.Try("pull", tool.Args{"from": path})
			if r.Exit != tool.ExitBadRequest || !strings.Contains(r.Error.Message, path) || !strings.Contains(r.Error.Message, cause) {
				t.Errorf("%s: %+v", path, r.Error)
			}
		}
		if w.Text("export facts", nil) != rebuilt {
			t.Error("a refused bundle changed the index")
		}
	})

	t.Run("parts made elsewhere merge to the same bytes", func(t *testing.T) {
		elsewhere := testkit.Copy(t, shop)
		api, _ := bundleOf(t, Step{Build: Build{Root: elsewhere, Projects: []string{"api"}}})
		rest, _ := bundleOf(t, Step{Build: Build{Root: elsewhere, Projects: []string{"web", "pricing"}, Reuse: file}})
		if _, merged := bundleOf(t, Step{Build: Build{Root: elsewhere}, Bundles: []string{rest, api}}); !bytes.Equal(merged, whole) {
			t.Error("the merged parts differ from the whole")
		}
		w := testkit.Open(t, elsewhere)
		w.Text("pull", tool.Args{"from": rest})
		if diff := cmp.Diff(rebuilt, w.Text("export facts", nil)); diff != "" {
			t.Errorf("after pulling one part:\n%s", diff)
		}
	})

	t.Run("a tree that has moved on resolves only what differs", func(t *testing.T) {
		later := testkit.Copy(t, shop)
		// Daily is untouched, and its call now means another method.
		testkit.Write(t, later, "api/store/store.go", `package store

type Item struct{ Cents int }
type Reader = *Store
type Store struct{}

func (s *Store) Get(id string) (Item, error) { return Item{}, nil }
`)
		testkit.Write(t, later, "web/src/more.ts", "import { checkout } from './checkout'\ncheckout([])\n")
		if err := os.Remove(filepath.Join(later, "api/store/store_test.go")); err != nil {
			t.Fatal(err)
		}
		w := testkit.Open(t, later)
		w.Text("pull", tool.Args{"from": file})
		if got := w.Engine().Counters().Extracted; got != 2 {
			t.Errorf("%d files were parsed, want 2", got)
		}
		if diff := cmp.Diff(testkit.Open(t, later).Text("export facts", nil), w.Text("export facts", nil)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAFailedProjectAndAFailedUploadKeepTheBundle(t *testing.T) {
	t.Setenv("SEXTANT_HOME", t.TempDir())
	t.Setenv("SEXTANT_NO_INSTALL", "1")
	t.Setenv("SEXTANT_ONLY_PATH", "1")
	t.Setenv("PATH", "")
	root := testkit.Copy(t, testkit.Testdata("shop", "api"))
	var received string
	down := true
	client := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set(ServerHeader, "1"); r.Method == http.MethodPost && down {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		received = r.URL.RawQuery
		_, _ = w.Write([]byte(`{"id":"1","state":"queued"}`))
	}), testToken)

	log, whole, err := run(t, Step{Build: Build{Root: root}, Client: client, Repository: "shop"})
	if whole || !strings.Contains(log, "FAILED  go .") || err == nil || strings.Contains(log+err.Error(), testToken) {
		t.Fatalf("whole: %t, %v\n%s", whole, err, log)
	}
	_, command, _ := strings.Cut(err.Error(), "scip-index --bundle ")
	down = false
	if log, _, err := run(t, Step{Build: Build{Root: root}, Bundles: strings.Fields(command)[:1], Client: client, Repository: "shop"}); err != nil || !strings.Contains(received, "repo=shop") {
		t.Errorf("sending it again: %v, %q\n%s", err, received, log)
	}
}
