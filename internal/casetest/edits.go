package casetest

import (
	"errors"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/workspace"
)

var (
	seed  = flag.Uint64("edits.seed", 1, "the seed of the order of edits")
	extra = flag.Int("edits.extra", 2, "how many random edits follow those that visit each state")
)

// absent is the state of a file that does not exist.
const absent = "absent"

// state is one content of a file; its name is empty for the first.
type state struct{ path, name, text string }

// RunEdits checks that after any edits the facts equal those of a rebuild.
//
// In an archive, "a.go" is a file's first state, "a.go@name" another, and
// "a.go@absent" its deletion; a file with no first state starts absent. The walk
// visits every other state once in a seeded order, and then some more at random.
// One workspace follows it, with its servers running throughout.
func RunEdits(t *testing.T, dir string) {
	eachArchive(t, dir, func(t *testing.T, archive *txtar.Archive) {
		first, others := readStates(archive)
		if len(others) == 0 {
			t.Fatal("the archive has no file with several states")
		}
		root := testkit.Project(t, "")
		for _, s := range first {
			s.write(t, root)
		}
		live := testkit.Open(t, root)
		live.Text("export facts", nil)
		var history []string
		for _, s := range walk(first, others) {
			s.write(t, root)
			history = append(history, s.path+"@"+s.name)
			got := live.Text("export facts", nil)
			if diff := diffLines(rebuild(t, root), got); diff != "" {
				t.Fatalf("with -edits.seed=%d, after %s (-rebuild +refreshed):\n%s", *seed, strings.Join(history, ", "), diff)
			}
		}
	})
}

func readStates(archive *txtar.Archive) (first, others []state) {
	for _, file := range archive.Files {
		s := state{path: file.Name, text: string(file.Data)}
		// A folder's name may start with "@", as a scoped package's does.
		if at := strings.LastIndexByte(file.Name, '@'); at > strings.LastIndexByte(file.Name, '/')+1 {
			s.path, s.name = file.Name[:at], file.Name[at+1:]
			others = append(others, s)
		} else {
			first = append(first, s)
		}
	}
	return first, others
}

func walk(first, others []state) []state {
	random := rand.New(rand.NewPCG(*seed, 0))
	steps := slices.Clone(others)
	random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	for range *extra {
		// Half of these undo an edit.
		s := others[random.IntN(len(others))]
		if random.IntN(2) == 0 {
			s.name = absent
			if i := slices.IndexFunc(first, func(f state) bool { return f.path == s.path }); i >= 0 {
				s = first[i]
			}
		}
		steps = append(steps, s)
	}
	return steps
}

func (s state) write(t *testing.T, root string) {
	if s.name != absent {
		testkit.Write(t, root, s.path, s.text)
	} else if err := os.Remove(filepath.Join(root, s.path)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
}

// rebuild returns the facts of a new index, and ends its servers.
func rebuild(t *testing.T, root string) string {
	w := testkit.OpenWith(t, workspace.Options{Root: root, Dir: filepath.Join(t.TempDir(), "index")})
	facts := w.Text("export facts", nil)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return facts
}
