package modules

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
)

// ownGoroot returns a GOROOT that is the installed one but for its src, which is the tree's
// standard library. With the installed one, that library's imports would lead out of the tree.
func (r *Root) ownGoroot(installed string) (string, error) {
	src := r.stdDir()
	if config.Canonical(filepath.Join(installed, "src")) == config.Canonical(src) {
		return installed, nil
	}
	goroot := filepath.Join(r.host.Scratch, "go", fact.Hash(installed, src))
	entries, err := os.ReadDir(installed)
	err = errors.Join(err, os.MkdirAll(goroot, 0o700))
	for _, entry := range entries {
		target := filepath.Join(installed, entry.Name())
		if entry.Name() == "src" {
			target = src
		}
		if failure := os.Symlink(target, filepath.Join(goroot, entry.Name())); !errors.Is(failure, fs.ErrExist) {
			err = errors.Join(err, failure)
		}
	}
	if err != nil {
		return "", fmt.Errorf("making a GOROOT for the standard library in %s: %w", r.set.std.Dir, err)
	}
	return goroot, nil
}
