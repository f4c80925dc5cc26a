// Package config finds a project's root, Sextant's own folders, and the settings.
//
// Settings come from two optional files, both named sextant.toml: the user's own, and the one at
// the root of a repository. A repository is not trusted, so its file can narrow what is indexed
// but can't name a program to run, an endpoint or a path outside the root.
package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
)

// FileName is the name of both settings files.
const FileName = "sextant.toml"

// HomeVariable is the environment variable that moves Home.
const HomeVariable = "SEXTANT_HOME"

// FindRoot returns the nearest folder at or above dir that has a sextant.toml or a .git, else dir
// itself. The result is absolute and free of symlinks. The .git file of a linked worktree or a
// submodule counts, so neither is answered from the index of the repository around it.
func FindRoot(dir string) (string, error) {
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return "", fmt.Errorf("can't open the folder %s: %w", dir, withoutPath(err))
	}
	if info, err := os.Stat(start); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder: name the project's folder", dir)
	}
	for folder := start; ; folder = filepath.Dir(folder) {
		if isRoot(folder) {
			return folder, nil
		}
		if folder == filepath.Dir(folder) {
			return start, nil
		}
	}
}

func isRoot(folder string) bool {
	if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
		return true
	}
	info, err := os.Stat(filepath.Join(folder, FileName))
	return err == nil && !info.IsDir()
}

// CheckRoot refuses a root that holds a whole account or machine, which is where many programs start
// when they are told nothing else. A sextant.toml in it shows that it is meant.
func CheckRoot(root string) error {
	home, err := UserHome()
	isHome := err == nil && root == Canonical(home)
	if !isHome && root != "/" && root != "/home" && root != "/Users" {
		return nil
	}
	if _, err := os.Stat(filepath.Join(root, FileName)); err == nil {
		return nil
	}
	return fmt.Errorf("%s is a home or system folder, not a project, so Sextant won't index it: "+
		"name the project with `sextant -C DIR`, or start in its folder (one without .git may need an empty %s)", root, FileName)
}

// Home returns the absolute folder of installed servers and indexes: $SEXTANT_HOME, or "sextant" in
// the user's cache folder. It need not exist.
func Home() (string, error) {
	if home := os.Getenv(HomeVariable); home != "" {
		return expand(home)
	}
	cache, err := userFolder(os.UserCacheDir, ".cache", "Library/Caches")
	if err != nil {
		return "", err
	}
	return filepath.Join(cache, "sextant"), nil
}

// StateDir returns the folder under Home that belongs to the worktree at root. It need not exist.
// Every spelling of a root gives the same folder.
func StateDir(root string) (string, error) {
	home, err := Home()
	if err != nil {
		return "", err
	}
	root = Canonical(root)
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(home, "worktrees", fmt.Sprintf("%s-%x", label(root), sum[:6])), nil
}

// UserFile returns the path of the user's own settings. It need not exist.
func UserFile() (string, error) {
	if home := os.Getenv(HomeVariable); home != "" {
		return expand(filepath.Join(home, FileName))
	}
	folder, err := userFolder(os.UserConfigDir, ".config", "Library/Application Support")
	if err != nil {
		return "", err
	}
	return filepath.Join(folder, "sextant", FileName), nil
}

// UserHome returns the user's home folder, also when a client has stripped HOME from the environment.
func UserHome() (string, error) {
	if home, err := os.UserHomeDir(); err == nil {
		return home, nil
	}
	if account, err := user.Current(); err == nil && account.HomeDir != "" {
		return account.HomeDir, nil
	}
	return "", fmt.Errorf("can't find your home folder: set HOME or %s", HomeVariable)
}

// Canonical makes path absolute and resolves the symlinks in as much of it as exists.
func Canonical(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Canonical(parent), filepath.Base(path))
	}
	return path
}

// IsUnder reports whether path is folder or lies inside it. It looks only at the names.
func IsUnder(path, folder string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// userFolder asks the environment for one of the user's folders, and otherwise gives the folder
// that an environment with only HOME would.
func userFolder(fromEnvironment func() (string, error), unix, macOS string) (string, error) {
	if folder, err := fromEnvironment(); err == nil {
		return folder, nil
	}
	home, err := UserHome()
	if err != nil {
		return "", err
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, macOS), nil
	}
	return filepath.Join(home, unix), nil
}

// expand makes path absolute. It reads a leading "~/", which no shell has expanded when the value
// comes from an agent's JSON settings.
func expand(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := UserHome()
		if err != nil {
			return "", err
		}
		path = filepath.Join(home, rest)
	}
	return filepath.Abs(path)
}

// label gives a short, plain name by which a person can tell state folders apart.
func label(root string) string {
	name := strings.Map(func(r rune) rune {
		if r == '-' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, filepath.Base(root))
	return name[:min(len(name), 24)]
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
