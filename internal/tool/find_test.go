package tool_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

var updateFind = flag.Bool("update-find", false, "rewrite the answers in testdata/find")

// TestFindingAndShowing runs the archives in testdata/find. Each is a project, and
// its sections named "? op | name=value | ..." hold the text of that request's answer.
// One whose comment starts with "offline" must be answered without a server.
func TestFindingAndShowing(t *testing.T) {
	paths, _ := filepath.Glob("testdata/find/*.txtar")
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			isOffline := strings.HasPrefix(string(archive.Comment), "offline")
			if !isOffline {
				testkit.NeedsServers(t)
			}
			root := testkit.Project(t, "")
			for _, f := range archive.Files {
				if !strings.HasPrefix(f.Name, "? ") {
					testkit.Write(t, root, f.Name, string(f.Data))
				}
			}
			w := testkit.Open(t, root)
			for i, f := range archive.Files {
				if request, ok := strings.CutPrefix(f.Name, "? "); ok {
					got := answerTo(w, request)
					if diff := cmp.Diff(string(f.Data), got); diff != "" && !*updateFind {
						t.Errorf("%s (-want +got):\n%s", request, diff)
					}
					archive.Files[i].Data = []byte(got)
				}
			}
			if c := w.Engine().Counters(); isOffline && c.ServerStarts+c.IndexerRuns > 0 {
				t.Errorf("a compiler was started: %+v", c)
			}
			if *updateFind {
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func answerTo(w *testkit.Workspace, request string) string {
	parts, args := strings.Split(request, " | "), tool.Args{}
	for _, part := range parts[1:] {
		name, value, _ := strings.Cut(part, "=")
		args[name] = value
	}
	response := w.Try(parts[0], args)
	if response.Error != nil {
		return response.Error.Code + ": " + response.Error.Error() + "\n"
	}
	return response.Output
}
