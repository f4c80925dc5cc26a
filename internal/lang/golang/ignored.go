package golang

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/golang/modules"
)

// The bounds on what is checked before every answer.
const (
	mostIgnored = 500
	mostFolders = 200
)

// ignored is what the go command compiles although the tree leaves it out, such
// as generated code that git ignores.
type ignored struct {
	// sources are absolute.
	sources map[*modules.Root][]string
	// folders are where more may appear, the shallowest first.
	folders []string
}

// findIgnored looks in the folders that hold Go files or lead to some, and then
// in a bounded number of the ignored folders among those.
func (l *layout) findIgnored() ignored {
	known, leading := map[string]bool{}, map[string]bool{}
	for _, file := range l.tree.Files() {
		for dir := path.Dir(file); !known[dir]; dir = path.Dir(dir) {
			known[dir] = true
		}
	}
	for dir := range l.sources {
		for ; !leading[dir]; dir = path.Dir(dir) {
			leading[dir] = true
		}
	}
	queue := slices.Sorted(maps.Keys(leading))
	slices.SortStableFunc(queue, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })

	found := ignored{sources: map[*modules.Root][]string{}}
	for i, limit := 0, len(queue)+mostFolders; i < min(len(queue), limit); i++ {
		dir, abs := queue[i], filepath.Join(l.tree.Root(), queue[i])
		m := l.modules.Of(dir + "/")
		entries, _ := os.ReadDir(abs) // one that has gone holds nothing
		// The go command stays out of another module, such as a nested worktree's.
		if m == nil || !known[dir] && slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == "go.mod" }) {
			continue
		}
		if len(found.folders) < mostFolders {
			found.folders = append(found.folders, abs)
		}
		for _, e := range entries {
			switch name := path.Join(dir, e.Name()); {
			case e.Name()[0] == '.' || e.Name()[0] == '_' || slices.Contains(uncompiled, e.Name()):
			case e.IsDir() && !known[name]:
				queue = append(queue, name)
			case strings.HasSuffix(name, ".go") && !l.tree.Has(name):
				found.sources[m.Root] = append(found.sources[m.Root], filepath.Join(abs, e.Name()))
			}
		}
	}
	return found
}

// uncompiled are folders that hold no package of the module around them.
var uncompiled = []string{"node_modules", "target", "testdata", "vendor"}
