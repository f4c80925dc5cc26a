package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/config"
)

// An Edit is what became of one file.
type Edit struct {
	// OldPath is empty for a new file, and Path for a deleted one.
	OldPath, Path string
	// Old and New are the texts, with "\n" as line ending. They are only read for
	// the files that [DiffOptions.Wanted] names.
	Old, New string
	// Unread says why the changes are not known, as inside a submodule that lacks the old commit.
	Unread string
}

// Name returns the file's last path.
func (e Edit) Name() string { return cmp.Or(e.Path, e.OldPath) }

// DiffOptions say which two states to compare. With none set, they are the last
// commit and the working tree, untracked files included.
type DiffOptions struct {
	// Base replaces the last commit by the one at which HEAD branched from it.
	Base string
	// Staged replaces the working tree by git's index.
	Staged bool
	// IndexFile is the index that git named to a hook, if it did.
	IndexFile string
	// Wanted reports whether the texts of a file are needed.
	Wanted func(path string) bool
}

// A DiffError blames the base or the patch that was asked for.
type DiffError struct{ Message string }

func (e *DiffError) Error() string { return e.Message }

func diffErrorf(format string, args ...any) error {
	return &DiffError{fmt.Sprintf(format, args...)}
}

// Diff returns the files that differ, in submodules and nested repositories too, ordered by
// name. One that differs only in its line endings does not.
func (t *Tree) Diff(ctx context.Context, o DiffOptions) ([]Edit, error) {
	base, err := t.baseOf(ctx, ".", o.Base)
	if err != nil {
		return nil, err
	}
	records, err := t.compare(ctx, base, o)
	if err != nil {
		return nil, err
	}
	isRead := func(r record) bool { return r.Unread == "" && o.Wanted(r.Name()) && !t.leavesOut(r.Name()) }
	names := map[string][]string{}
	for _, r := range records {
		if isRead(r) {
			names[r.repository] = append(names[r.repository], r.oldBlob, r.newBlob)
		}
	}
	blobs := map[string]map[string]string{}
	for dir := range names {
		if blobs[dir], err = t.blobs(ctx, dir, names[dir]); err != nil {
			return nil, err
		}
	}
	var edits []Edit
	for _, r := range records {
		if isRead(r) {
			r.Old, r.New = blobs[r.repository][r.oldBlob], blobs[r.repository][r.newBlob]
			if !o.Staged && r.Path != "" {
				r.New = t.text(r.Path)
			}
			if r.OldPath == r.Path && r.Old == r.New && r.oldBlob != "" {
				continue
			}
		}
		edits = append(edits, r.Edit)
	}
	edits = t.withLinks(edits)
	slices.SortFunc(edits, byName)
	return edits, nil
}

// Differing returns the paths at which the working tree may differ from a commit.
func (t *Tree) Differing(ctx context.Context, commit string) (map[string]bool, error) {
	out, err := t.git(ctx, ".", "rev-parse", "--verify", "--end-of-options", commit+"^{commit}")
	if err != nil {
		return nil, err
	}
	records, err := t.compare(ctx, strings.TrimSpace(string(out)), DiffOptions{})
	var edits []Edit
	for _, r := range records {
		edits = append(edits, r.Edit)
		if r.Unread != "" {
			for _, file := range t.filesUnder(r.Name()) {
				edits = append(edits, Edit{Path: file})
			}
		}
	}
	paths := map[string]bool{}
	for _, e := range t.withLinks(edits) {
		paths[e.OldPath], paths[e.Path] = true, true
	}
	return paths, err
}

// leavesOut reports whether a file that a diff names is ignored, excluded or a dependency's.
// Its text is then shown to nobody, and its absence from the Tree is no deletion.
func (t *Tree) leavesOut(file string) bool {
	if t.Has(file) {
		return false
	}
	for name := file; name != "."; name = path.Dir(name) {
		if isSkipped(path.Base(name)) || t.exclude.match(name, name != file) {
			return true
		}
	}
	info, err := os.Lstat(filepath.Join(t.root, file))
	return err == nil && info.Mode().IsRegular()
}

func byName(a, b Edit) int { return cmp.Compare(a.Name(), b.Name()) }

// text returns the text of one of the tree's files; of any other, none.
func (t *Tree) text(path string) string {
	if !t.Has(path) {
		return ""
	}
	data, _ := t.Read(path) // the index names a file that can't be read as a gap
	return plainText(data)
}

func plainText(data []byte) string {
	return strings.ReplaceAll(string(config.DecodeText(data)), "\r\n", "\n")
}

// baseOf returns the name of the commit or tree with which to compare the repository at dir.
func (t *Tree) baseOf(ctx context.Context, dir, ref string) (string, error) {
	ask := func(args ...string) string {
		out, _ := t.git(ctx, dir, args...) // no answer is told apart below
		return strings.TrimSpace(string(out))
	}
	if _, err := t.git(ctx, dir, "rev-parse", "--git-dir"); err != nil {
		return "", diffErrorf("there is nothing to compare with (%v); name a symbol, or pass a patch with --diff", err)
	}
	head := ask("rev-parse", "--verify", "--quiet", "HEAD^{commit}")
	switch {
	case ref == "" && head == "":
		return ask("hash-object", "-t", "tree", "--stdin"), ctx.Err()
	case ref == "":
		return head, nil
	case head == "":
		return "", diffErrorf("the repository has no commit yet; leave out --base")
	case strings.HasPrefix(ref, "-") || strings.Contains(ref, ".."):
		return "", diffErrorf("--base takes one branch, tag or commit, not %q", ref)
	}
	commit := ask("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if commit != "" {
		if base := ask("merge-base", commit, head); base != "" {
			return base, nil
		}
	}
	switch {
	case ask("rev-parse", "--is-shallow-repository") == "true":
		return "", diffErrorf("this shallow clone lacks the commit at which HEAD left the base %q; "+
			"fetch it with `git fetch --unshallow` (in GitHub Actions, fetch-depth: 0)", ref)
	case commit == "":
		return "", diffErrorf("the base %q is no branch, tag or commit here; check its spelling, or fetch it", ref)
	}
	return "", diffErrorf("the base %q has no commit in common with HEAD; name one that has", ref)
}

// git runs a command in one of the Tree's folders.
func (t *Tree) git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	return run(GitCommand(ctx, filepath.Join(t.root, dir), args...))
}

// run returns a git command's output, or its complaint as an error.
func run(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) && len(exit.Stderr) > 0 {
		first, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return nil, fmt.Errorf("git in %s: %s", cmd.Dir, strings.TrimPrefix(first, "fatal: "))
	}
	return out, err
}
