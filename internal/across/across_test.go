package across_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/across"
	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

// A case in testdata has a repository in each top folder. Its comment holds questions:
// "$ OPERATION ARGUMENTS-AS-JSON", and then the lines that the answer must have a part
// of, in that order, or with "! " must not have. A file named *.link is a symbolic link.
type question struct {
	request tool.Request
	lines   []string
}

func questionsIn(t *testing.T, comment string) []question {
	t.Helper()
	var questions []question
	for _, block := range strings.Split("\n"+comment, "\n$ ")[1:] {
		lines := slices.DeleteFunc(strings.Split(block, "\n"), func(line string) bool { return line == "" || line[0] == '#' })
		op, args, _ := strings.Cut(lines[0], " ")
		q := question{tool.Request{Op: op}, lines[1:]}
		if err := json.Unmarshal([]byte(args), &q.request.Args); err != nil {
			t.Fatalf("%s: %v", lines[0], err)
		}
		q.request.JSON = q.request.Args["json"] == true
		delete(q.request.Args, "json")
		questions = append(questions, q)
	}
	return questions
}

func textOf(response tool.Response) string {
	if response.Error != nil {
		return response.Error.Code + ": " + response.Error.Error()
	}
	return response.Output
}

func (q question) check(t *testing.T, how string, g across.Group) {
	t.Helper()
	answer := textOf(g.Do(t.Context(), q.request))
	t.Logf("%s: %s %v\n%s", how, q.request.Op, q.request.Args, answer)
	rest := answer
	for _, line := range q.lines {
		if unwanted, ok := strings.CutPrefix(line, "! "); ok {
			if strings.Contains(answer, unwanted) {
				t.Errorf("%s: %s %v has %q", how, q.request.Op, q.request.Args, unwanted)
			}
		} else if _, after, ok := strings.Cut(rest, line); ok {
			rest = after
		} else {
			t.Errorf("%s: %s %v lacks %q", how, q.request.Op, q.request.Args, line)
		}
	}
}

// checkouts opens each top folder of an archive with an empty index.
func checkouts(t *testing.T, archive *txtar.Archive) (across.Group, []*testkit.Workspace) {
	t.Helper()
	top := testkit.Project(t, string(txtar.Format(archive)))
	for _, f := range archive.Files {
		if link, ok := strings.CutSuffix(f.Name, ".link"); ok {
			if err := os.Symlink(strings.TrimSpace(string(f.Data)), filepath.Join(top, link)); err != nil {
				t.Fatal(err)
			}
		}
	}
	folders, err := os.ReadDir(top)
	if err != nil {
		t.Fatal(err)
	}
	var g across.Group
	var open []*testkit.Workspace
	for _, folder := range folders {
		if strings.HasPrefix(folder.Name(), "_") {
			continue // a dependency that is no member
		}
		w := testkit.Open(t, filepath.Join(top, folder.Name()))
		open = append(open, w)
		g.Repositories = append(g.Repositories, across.Repository{Name: folder.Name(), Ask: func(ctx context.Context, r tool.Request) tool.Response {
			return w.Do(ctx, r, nil)
		}})
	}
	return g, open
}

// uploaded returns a checkout as a server has it: a bundle's facts, and their digest.
func uploaded(t *testing.T, name string, w *testkit.Workspace) across.Repository {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	packed, err := w.Engine().Pack("", nil)
	must(err)
	var file bytes.Buffer
	must(packed.Write(&file))
	b, err := bundle.Read(&file, bundle.MaxExpandedSize)
	must(err)
	store, err := index.Open("index", index.Options{FS: vfs.NewMem()})
	must(err)
	t.Cleanup(func() { must(store.Close()) })
	must(b.Fill(store))
	snapshot := store.Snapshot()
	defer snapshot.Close()
	data, err := across.NewDigest(snapshot)
	must(err)
	digest, err := across.ParseDigest(data)
	must(err)
	return across.Repository{Name: name, Digest: digest, Ask: func(ctx context.Context, r tool.Request) tool.Response {
		response, err := tool.Run(ctx, tool.Target{Source: store}, r)
		if err != nil {
			return tool.Failure(err)
		}
		return response
	}}
}

// TestCases asks each case's questions of cold checkouts, and again of their uploads.
func TestCases(t *testing.T) {
	testkit.NeedsServers(t)
	files, _ := filepath.Glob("testdata/*.txtar") // the pattern is valid
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			questions := questionsIn(t, string(archive.Comment))
			local, open := checkouts(t, archive)
			for _, q := range questions {
				q.check(t, "cold", local)
			}
			var server across.Group
			for i, w := range open {
				w.Text("index", tool.Args{"via": "lsp"})
				server.Repositories = append(server.Repositories, uploaded(t, local.Repositories[i].Name, w))
			}
			for _, q := range questions {
				q.check(t, "uploaded", server)
			}
		})
	}
}
