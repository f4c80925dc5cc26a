// Package repo lists, fingerprints and copies the repositories under measurement.
package repo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/program"
)

// Repo is a folder of source.
type Repo struct {
	Name string
	// Root is absolute and free of symlinks.
	Root string
	// Files are the regular files that git does not ignore: relative, with
	// slashes, sorted, and none of them a dependency's.
	Files []string

	lines map[string][]string
}

// Open lists the folder.
func Open(ctx context.Context, dir string) (*Repo, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, fmt.Errorf("can't open the repository %s: %w", dir, err)
	}
	names, err := list(ctx, root)
	if err != nil {
		return nil, fmt.Errorf("can't list %s: %w", dir, err)
	}
	r := &Repo{Name: filepath.Base(root), Root: root}
	for _, name := range names {
		if Under(name, "node_modules", "vendor") {
			continue
		}
		if info, err := os.Lstat(r.Path(name)); err == nil && info.Mode().IsRegular() {
			r.Files = append(r.Files, name)
		}
	}
	slices.Sort(r.Files)
	r.Files = slices.Compact(r.Files)
	return r, nil
}

func list(ctx context.Context, root string) ([]string, error) {
	if _, err := os.Lstat(filepath.Join(root, ".git")); err == nil {
		out, err := program.Output(program.Command(ctx, root, nil, "git", "ls-files", "-z", "-co", "--exclude-standard"))
		return strings.Split(string(out), "\x00"), err
	}
	var names []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	})
	return names, err
}

// Under reports whether any folder above the file has one of the names.
func Under(file string, folders ...string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(part string) bool { return slices.Contains(folders, part) })
}

// Path returns the absolute path of a file.
func (r *Repo) Path(file string) string { return filepath.Join(r.Root, filepath.FromSlash(file)) }

// Rel returns the name that an absolute path has in Files, if it is there.
func (r *Repo) Rel(absolute string) (string, bool) {
	rel, err := filepath.Rel(r.Root, absolute)
	rel = filepath.ToSlash(rel)
	_, found := slices.BinarySearch(r.Files, rel)
	return rel, err == nil && found
}

// Ending returns the files whose names end in one of the suffixes.
func (r *Repo) Ending(suffixes ...string) []string {
	var files []string
	for _, file := range r.Files {
		if slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(file, suffix) }) {
			files = append(files, file)
		}
	}
	return files
}

// Named returns the files of that base name, those nearest the root first.
func (r *Repo) Named(base string) []string {
	files := slices.DeleteFunc(r.Ending(base), func(file string) bool { return path.Base(file) != base })
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return files
}

// Line returns a line of a file, counted from 1, or "" if there is none.
func (r *Repo) Line(file string, line int) string {
	lines, ok := r.lines[file]
	if !ok {
		text, _ := os.ReadFile(r.Path(file))
		lines = strings.Split(string(text), "\n")
		if r.lines == nil {
			r.lines = map[string][]string{}
		}
		r.lines[file] = lines
	}
	if line < 1 || line > len(lines) {
		return ""
	}
	return lines[line-1]
}

// CountLines returns the number of lines in the files.
func (r *Repo) CountLines(files []string) (int, error) {
	total := 0
	for _, file := range files {
		text, err := os.ReadFile(r.Path(file))
		if err != nil {
			return 0, err
		}
		total += bytes.Count(text, []byte("\n"))
	}
	return total, nil
}

// Fingerprint stands for the names and contents of the files, and for which
// packages have their dependencies installed. Copies have the same one.
func (r *Repo) Fingerprint() (string, error) {
	sum, err := Hash(os.DirFS(r.Root), r.Files)
	for _, manifest := range r.Named("package.json") {
		installed, _ := os.ReadDir(r.Path(path.Join(path.Dir(manifest), "node_modules")))
		sum = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, sum, len(installed))))[:len(sum)]
	}
	return sum, err
}

// Hash returns a short digest of the named files; with nil, of all.
func Hash(files fs.FS, names []string) (string, error) {
	if names == nil {
		err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				names = append(names, name)
			}
			return err
		})
		if err != nil {
			return "", err
		}
	}
	var sums []byte
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return "", err
		}
		sums = fmt.Appendf(sums, "%s %x\n", name, sha256.Sum256(text))
	}
	return fmt.Sprintf("%x", sha256.Sum256(sums))[:12], nil
}

// Copy copies the whole folder to dir, ignored files too, without the paths in
// leaveOut. The copy keeps the name.
func (r *Repo) Copy(ctx context.Context, dir string, leaveOut ...string) (*Repo, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	if _, err := program.Output(program.Command(ctx, "", nil, "cp", "-RPp", r.Root+"/.", dir)); err != nil {
		return nil, err
	}
	// A toolchain in the module cache is read-only.
	if _, err := program.Output(program.Command(ctx, "", nil, "chmod", "-R", "u+w", dir)); err != nil {
		return nil, err
	}
	for _, name := range leaveOut {
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("can't leave out %q: give a path inside the repository", name)
		}
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			return nil, err
		}
	}
	copied, err := Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	copied.Name = r.Name
	return copied, nil
}
