package rust

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/pathname"
)

// The standard library's source comes without its own dependencies. A struct whose
// last field has an unknown type is not known to be sized, and then nothing can be
// inferred through it: no value taken from a HashMap would have a type. Stand-ins
// mend that with no download, and load at once.
var (
	//go:embed standins/hashbrown.rs.txt
	hashbrownStandIn string
	//go:embed standins/libc.rs.txt
	libcStandIn string
)

// libraryCrates are the standard library's, each after those that it depends on.
var libraryCrates = []struct {
	name    string
	deps    []string
	standIn string
}{
	{name: "core"},
	{name: "alloc", deps: []string{"core"}},
	{name: "std_detect", deps: []string{"core"}},
	{name: "hashbrown", standIn: hashbrownStandIn},
	{name: "libc", deps: []string{"core"}, standIn: libcStandIn},
	{name: "std", deps: []string{"core", "alloc", "std_detect", "hashbrown", "libc"}},
	{name: "proc_macro", deps: []string{"core", "std"}},
	{name: "test", deps: []string{"core", "std"}},
}

// intrinsicFolders are most of the library's bytes, and hold only processors' instructions.
var intrinsicFolders = []string{"stdarch", "portable-simd"}

// standardLibrary returns a project that has only the standard library, in a folder
// of links. That lacks the library's top manifest, for which rust-analyzer would
// run cargo and download.
func (l *layout) standardLibrary(s *sysroot, withIntrinsics bool) (*project, error) {
	digest := fact.Hash(s.library, fmt.Sprint(libraryCrates, withIntrinsics))
	dir := filepath.Join(l.host.Scratch, "rust", "std-"+digest, "library")
	var folders []string
	if withIntrinsics {
		folders = intrinsicFolders
	}
	err := link(s.library, dir, folders)
	library, numbers := &project{}, map[string]int{}
	for _, c := range libraryCrates {
		root := filepath.Join(dir, c.name, "src", "lib.rs")
		switch {
		case c.standIn != "":
			if root = filepath.Join(dir, c.name+".rs"); !holds(root, c.standIn) {
				err = errors.Join(err, os.WriteFile(root, []byte(c.standIn), 0o644))
			}
		case pathname.Exists(filepath.Join(s.library, c.name)):
			err = errors.Join(err, link(s.library, dir, []string{c.name}))
		default:
			continue
		}
		crate := &projectCrate{Name: c.name, Root: root, Edition: "2024", Deps: []projectDep{}, Env: map[string]string{}}
		crate.Source.Include, crate.Source.Exclude = []string{dir}, []string{}
		for _, name := range c.deps {
			if n, ok := numbers[name]; ok {
				crate.Deps = append(crate.Deps, projectDep{n, name})
			}
		}
		numbers[c.name], library.Crates = len(library.Crates), append(library.Crates, crate)
	}
	if err != nil {
		return nil, fmt.Errorf("preparing Rust's standard library: %w; check that SEXTANT_HOME can be written to", err)
	}
	return &project{Sysroot: s.dir, SysrootSrc: dir, Library: library, troubles: map[string]string{}}, nil
}

func holds(path, text string) bool {
	data, err := os.ReadFile(path)
	return err == nil && string(data) == text
}

// link makes a folder of links to some entries of another.
func link(from, dir string, names []string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Symlink(filepath.Join(from, name), filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
