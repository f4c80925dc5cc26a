package rust

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
)

// mostWatched bounds a project's watched paths of each sort.
const mostWatched = 16

func (l *layout) listProjects(tree lang.Tree) {
	locked := map[string]map[string][]string{}
	outside := map[string][]string{}
	archives := registryArchives()
	for _, p := range l.packages {
		project := lang.Project{Root: p.Dir, Name: p.Name, Trouble: p.Trouble}
		watch := func(paths []string) {
			slices.Sort(paths)
			paths = slices.Compact(paths)
			for _, file := range paths[:min(len(paths), mostWatched)] {
				project.Watch = append(project.Watch, l.absolute(file))
			}
		}
		// A module that git ignores may be generated later.
		watch(l.absent[p])

		lock := path.Join(p.Workspace, "Cargo.lock")
		if locked[lock] == nil {
			text, _ := os.ReadFile(filepath.Join(l.root, lock)) // there may be none
			locked[lock] = cargo.Locked(text)
		}
		var unfetched []string
		for _, d := range p.Dependencies {
			switch {
			case d.Dir == "" && !tree.Has(lock):
				watch([]string{lock})
			case d.Dir != "" && l.packageAt[d.Dir] == nil:
				if outside[d.Dir] == nil {
					outside[d.Dir] = l.outsideInputs(d.Dir)
				}
				project.Watch = append(project.Watch, outside[d.Dir]...)
			}
			for _, version := range locked[lock][d.Package] {
				unfetched = append(unfetched, archives.awaited(d.Package+"-"+version+".crate")...)
			}
		}
		watch(unfetched)
		project.Watch = append(project.Watch, l.buildInputs(tree, p)...)
		slices.Sort(project.Watch)
		project.Watch = slices.Compact(project.Watch)
		l.projects = append(l.projects, project)
	}
}

// archives are the folders in which cargo keeps what it downloads.
type archives struct {
	root    string
	folders []string
}

func registryArchives() archives {
	home, _ := os.UserHomeDir() // without one, nothing is found
	root := filepath.Join(cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), "registry", "cache")
	entries, _ := os.ReadDir(root) // absent before the first download
	a := archives{root: root}
	for _, entry := range entries {
		a.folders = append(a.folders, filepath.Join(root, entry.Name()))
	}
	return a
}

// awaited returns the paths that change when an archive is downloaded, and none
// if it has been. Watching the folders would notice other repositories' downloads too.
func (a archives) awaited(name string) (paths []string) {
	for _, folder := range a.folders {
		file := filepath.Join(folder, name)
		if _, err := os.Stat(file); err == nil {
			return nil
		}
		paths = append(paths, file)
	}
	if len(paths) == 0 {
		return []string{a.root}
	}
	return paths
}
