package worktree

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// record is one line of git's raw diff, with paths from the Tree's root.
type record struct {
	Edit
	// repository is the folder in which git knows the blobs. A symlink or a submodule has none.
	repository, oldBlob, newBlob string
	// oldCommit and newCommit are a submodule's.
	oldCommit, newCommit string
}

// compare returns how the root's repository differs from base, and those inside it from theirs.
// A submodule's base is the commit that the repository around it had for it. Any other's is its HEAD.
func (t *Tree) compare(ctx context.Context, base string, o DiffOptions) ([]record, error) {
	records, err := t.rawDiff(ctx, ".", []string{base}, o)
	if err != nil {
		return nil, err
	}
	t.mu.RLock()
	nested := t.nested
	t.mu.RUnlock()
	for _, dir := range nested {
		var sides []string
		i := slices.IndexFunc(records, func(r record) bool { return r.OldPath == dir && r.Path == dir && r.oldCommit != "" })
		if i >= 0 {
			if sides = []string{records[i].oldCommit}; o.Staged {
				sides = append(sides, records[i].newCommit)
			}
			records = slices.Delete(records, i, i+1)
		} else if o.Staged {
			continue
		}
		inner, err := t.compareNested(ctx, dir, sides, o)
		if err != nil {
			inner = []record{{Edit: Edit{OldPath: dir, Path: dir, Unread: fmt.Sprintf("its changes cannot be read (%v); fetch its history, or mend it", err)}}}
		}
		records = append(records, inner...)
	}
	// Where a folder's .git is no repository, git has answered for the one around it again.
	slices.SortStableFunc(records, func(a, b record) int { return byName(a.Edit, b.Edit) })
	records = slices.CompactFunc(records, func(a, b record) bool { return a.Edit == b.Edit })
	for i, r := range records {
		if r.oldCommit != "" && r.newCommit != "" && !slices.Contains(nested, r.Path) && !t.leavesOut(r.Path) {
			records[i].Unread = "is a submodule that has changed and is not checked out; run `git submodule update --init`"
		}
	}
	return records, ctx.Err()
}

func (t *Tree) compareNested(ctx context.Context, dir string, sides []string, o DiffOptions) ([]record, error) {
	if sides == nil {
		head, err := t.baseOf(ctx, dir, "")
		if err != nil {
			return nil, err
		}
		sides = []string{head}
	}
	return t.rawDiff(ctx, dir, sides, DiffOptions{Staged: o.Staged})
}

// rawDiff compares two commits of the repository at dir, or one with its index or its files.
func (t *Tree) rawDiff(ctx context.Context, dir string, sides []string, o DiffOptions) ([]record, error) {
	args := []string{"diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--relative", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"}
	if o.Staged && len(sides) == 1 {
		args = append(args, "--cached")
	}
	cmd := GitComparison(ctx, filepath.Join(t.root, dir), slices.Concat(args, sides, []string{"--"})...)
	if o.Staged && o.IndexFile != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+o.IndexFile)
	}
	out, err := run(cmd)
	if err != nil {
		return nil, err
	}
	var records []record
	deleted := map[string]int{}
	for fields := strings.Split(string(out), "\x00"); len(fields) > 2; fields = fields[2:] {
		var oldMode, newMode, oldObject, newObject, status string
		if _, err := fmt.Sscanf(fields[0], ":%s %s %s %s %s", &oldMode, &newMode, &oldObject, &newObject, &status); err != nil {
			return nil, fmt.Errorf("can't read git's diff at %q: %w", fields[0], err)
		}
		name := path.Join(dir, fields[1])
		r := record{Edit: Edit{OldPath: name, Path: name}, repository: dir}
		r.oldBlob, r.oldCommit = byMode(oldMode, oldObject)
		r.newBlob, r.newCommit = byMode(newMode, newObject)
		switch status[0] {
		case 'A':
			r.OldPath = ""
		case 'D':
			r.Path, deleted[r.OldPath] = "", len(records)
		case 'U':
			r.Unread = "has a merge conflict, so it has no staged version; resolve that and stage it"
		case 'R':
			r.Path, fields = path.Join(dir, fields[2]), fields[1:]
		}
		records = append(records, r)
	}
	if o.Staged {
		return records, nil
	}
	out, err = t.git(ctx, dir, "ls-files", "-z", "--others", "--exclude-standard")
	for name := range strings.SplitSeq(string(out), "\x00") {
		name = path.Join(dir, name)
		if i, ok := deleted[name]; ok { // taken out of the index, but still there
			records[i].Path = name
		} else if t.Has(name) {
			records = append(records, record{Edit: Edit{Path: name}, repository: dir})
		}
	}
	return records, err
}

// byMode tells a file's object from a submodule's.
func byMode(mode, object string) (blob, commit string) {
	switch {
	case strings.HasPrefix(mode, "100"):
		return object, ""
	case mode == "160000":
		return "", object
	}
	return "", ""
}

// blobs returns the texts of the objects of the repository at dir. Those that it lacks are left
// out. A text is cut at MaxFileSize, which leaves it too large to be taken for a source.
func (t *Tree) blobs(ctx context.Context, dir string, names []string) (map[string]string, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return strings.Trim(name, "0") == "" })
	texts := map[string]string{}
	if len(names) == 0 {
		return texts, nil
	}
	cmd := GitCommand(ctx, filepath.Join(t.root, dir), "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(strings.Join(names, "\n") + "\n")
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = pipe.Close(), cmd.Wait() }() // a failure shows as an early end
	out := bufio.NewReader(pipe)
	for _, name := range names {
		header, err := out.ReadString('\n')
		if words := strings.Fields(header); len(words) == 3 {
			size, _ := strconv.Atoi(words[2])
			text := make([]byte, min(size, MaxFileSize))
			if _, err = io.ReadFull(out, text); err == nil {
				_, err = out.Discard(size - len(text) + 1)
			}
			texts[name] = plainText(text)
		}
		if err != nil {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("can't read git's object %s; check the repository with `git fsck`", name))
		}
	}
	return texts, nil
}
