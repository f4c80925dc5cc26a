// Package pathname answers the questions about paths that the standard library leaves open.
package pathname

import (
	"os"
	"path/filepath"
	"strings"
)

// Within reports whether a path is a folder or lies inside it. Both are clean and
// have slashes, as the paths of a tree do, and "." holds everything.
func Within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return folder == "." || ok && (rest == "" || rest[0] == '/')
}

// From returns what a path means to a program that runs in dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Exists reports whether a path leads to something.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
