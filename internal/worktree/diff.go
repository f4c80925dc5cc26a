package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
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

// Diff returns the files that differ, ordered by name. One that differs only in
// its line endings does not.
func (t *Tree) Diff(ctx context.Context, o DiffOptions) ([]Edit, error) {
	base, err := t.baseOf(ctx, o.Base)
	if err != nil {
		return nil, err
	}
	records, err := t.rawDiff(ctx, base, o)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, r := range records {
		if o.Wanted(r.Name()) {
			names = append(names, r.oldBlob, r.newBlob)
		}
	}
	blobs, err := t.blobs(ctx, names)
	if err != nil {
		return nil, err
	}
	var edits []Edit
	for _, r := range records {
		if o.Wanted(r.Name()) && !r.link {
			r.Old, r.New = blobs[r.oldBlob], blobs[r.newBlob]
			if !o.Staged && r.Path != "" {
				r.New = t.text(r.Path)
			}
			if r.OldPath == r.Path && r.Old == r.New {
				continue
			}
		}
		edits = append(edits, r.Edit)
	}
	slices.SortFunc(edits, byName)
	return edits, nil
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

// baseOf returns the name of the commit or tree to compare with.
func (t *Tree) baseOf(ctx context.Context, ref string) (string, error) {
	ask := func(args ...string) string {
		out, _ := t.run(GitCommand(ctx, t.root, args...)) // no answer is told apart below
		return strings.TrimSpace(string(out))
	}
	if _, err := t.run(GitCommand(ctx, t.root, "rev-parse", "--git-dir")); err != nil {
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

// record is one line of git's raw diff.
type record struct {
	Edit
	oldBlob, newBlob string
	// link is set for a symlink or a submodule, which has no text.
	link bool
}

func (t *Tree) rawDiff(ctx context.Context, base string, o DiffOptions) ([]record, error) {
	args := []string{"diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--relative", "--no-ext-diff", "--no-textconv"}
	if o.Staged {
		args = append(args, "--cached")
	}
	cmd := GitCommand(ctx, t.root, append(args, base, "--")...)
	if o.Staged && o.IndexFile != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+o.IndexFile)
	}
	out, err := t.run(cmd)
	if err != nil {
		return nil, err
	}
	var records []record
	deleted := map[string]int{}
	for fields := strings.Split(string(out), "\x00"); len(fields) > 2; fields = fields[2:] {
		var oldMode, newMode, status string
		r := record{Edit: Edit{OldPath: fields[1], Path: fields[1]}}
		if _, err := fmt.Sscanf(fields[0], ":%s %s %s %s %s", &oldMode, &newMode, &r.oldBlob, &r.newBlob, &status); err != nil {
			return nil, fmt.Errorf("can't read git's diff at %q: %w", fields[0], err)
		}
		r.link = !strings.HasPrefix(oldMode, "100") && !strings.HasPrefix(newMode, "100")
		switch status[0] {
		case 'A':
			r.OldPath = ""
		case 'D':
			r.Path, deleted[r.OldPath] = "", len(records)
		case 'R':
			r.Path, fields = fields[2], fields[1:]
		}
		records = append(records, r)
	}
	if o.Staged {
		return records, nil
	}
	out, err = t.run(GitCommand(ctx, t.root, "ls-files", "-z", "--others", "--exclude-standard"))
	for path := range strings.SplitSeq(string(out), "\x00") {
		if i, ok := deleted[path]; ok { // taken out of the index, but still there
			records[i].Path = path
		} else if t.Has(path) {
			records = append(records, record{Edit: Edit{Path: path}})
		}
	}
	return records, err
}

// blobs returns the texts of git's objects. Those that it lacks are left out.
func (t *Tree) blobs(ctx context.Context, names []string) (map[string]string, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Trim(name, "0") == "" })
	texts := map[string]string{}
	if len(names) == 0 {
		return texts, nil
	}
	cmd := GitCommand(ctx, t.root, "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(strings.Join(names, "\n") + "\n")
	out, err := t.run(cmd)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		var header []byte
		header, out, _ = bytes.Cut(out, []byte("\n"))
		if words := strings.Fields(string(header)); len(words) == 3 {
			size, err := strconv.Atoi(words[2])
			if err != nil || size >= len(out) {
				return nil, fmt.Errorf("can't read git's object %s; check the repository with `git fsck`", name)
			}
			texts[name], out = plainText(out[:size]), out[size+1:]
		}
	}
	return texts, nil
}

// run returns a git command's output, or its complaint as an error.
func (t *Tree) run(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) && len(exit.Stderr) > 0 {
		first, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return nil, fmt.Errorf("git in %s: %s", t.root, strings.TrimPrefix(first, "fatal: "))
	}
	return out, err
}
