package wire_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/wire"
)

// find returns a workspace's ends as syntax and imports alone give them.
func find(t *testing.T, w *testkit.Workspace, libraries []config.Library) ([]*wire.End, error) {
	t.Helper()
	if err := w.Engine().Refresh(); err != nil {
		t.Fatal(err)
	}
	return query.Run(t.Context(), w.Engine(), nil, func(g *query.Graph) ([]*wire.End, error) {
		return wire.Find(g, wire.Options{Language: all.Named, Libraries: libraries, Hasty: true})
	})
}

// describe gives each end as "place: kind name handler middleware -> receivers".
func describe(ends []*wire.End) []string {
	receivers := map[*wire.End][]string{}
	for _, link := range wire.Links(ends) {
		for _, to := range link.To {
			receivers[link.From] = append(receivers[link.From], "->", to.Handler.Name)
		}
	}
	var lines []string
	for _, e := range ends {
		if e.Tentative && receivers[e] == nil {
			continue // no answer shows it
		}
		var middleware []string
		for _, m := range e.Middleware {
			middleware = append(middleware, m.Name)
		}
		name := e.String()
		if e.IsRoute() && e.Vague {
			name += " (vague)"
		} else if e.PrefixUnknown {
			name += " (loose)"
		}
		line := fmt.Sprintln(e.Place()+":", e.Kind, name, e.Handler.Name, strings.Join(middleware, ","), strings.Join(receivers[e], " "))
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	slices.Sort(lines)
	return lines
}

// wanted returns the ends that the "want" comments of an archive describe.
func wanted(archive *txtar.Archive) []string {
	var want []string
	for _, f := range archive.Files {
		for i, line := range strings.Split(string(f.Data), "\n") {
			if m := wantComment.FindStringSubmatch(line); m != nil {
				for end := range strings.SplitSeq(m[1], "; ") {
					want = append(want, fmt.Sprintf("%s:%d: %s", f.Name, i+1, end))
				}
			}
		}
	}
	slices.Sort(want)
	return want
}

var wantComment = regexp.MustCompile(`(?://|#) want (.*)`)

// TestCases holds each archive to its "want" comments: no end is missed, and none is invented.
func TestCases(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			want := wanted(archive)
			w := testkit.Open(t, testkit.Project(t, string(txtar.Format(archive))))
			ends, err := find(t, w, w.Engine().Settings.Libraries)
			if diff := cmp.Diff(want, describe(ends)); diff != "" || err != nil {
				t.Errorf("%v (-want +got):\n%s", err, diff)
			}
			// A compiler that lacks the libraries must not change the answer. Each server costs seconds, so few cases ask.
			if strings.Contains(string(archive.Comment), "Also with compilers") && !testing.Short() {
				var resolved tool.Ends
				w.JSON("ends", nil, &resolved)
				if diff := cmp.Diff(want, describe(resolved.Ends)); diff != "" {
					t.Errorf("with compilers (-want +got):\n%s", diff)
				}
			}
		})
	}
}

// TestCutSources reads every case with its files cut short, as they are while someone types.
func TestCutSources(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txtar") // TestCases holds that there are some
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		root := testkit.Project(t, string(txtar.Format(archive)))
		w := testkit.Open(t, root)
		for part := 1; part < 12; part++ {
			for _, f := range archive.Files {
				if slices.Contains([]string{".go", ".ts", ".js", ".rs", ".py"}, filepath.Ext(f.Name)) {
					testkit.Write(t, root, f.Name, string(f.Data[:len(f.Data)*part/12]))
				}
			}
			if _, err := find(t, w, nil); err != nil {
				t.Errorf("%s cut to %d twelfths: %v", file, part, err)
			}
		}
	}
}

func TestBadLibraryIsExplained(t *testing.T) {
	w := testkit.Open(t, testkit.Project(t, "-- a.go --\npackage a\n"))
	for call, want := range map[string]string{
		"route Get":          "write it like",
		"serves Get(path)":   "it must start with one of",
		"route Get(pth)":     "expected ) or one of",
		"route Get({path)":   "expected } or one of",
		"route Get(path)(_)": "too many",
	} {
		_, err := find(t, w, []config.Library{{Name: "x", Language: "go", Packages: []string{"x"}, Calls: []string{call}}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", call, err, want)
		}
	}
}
