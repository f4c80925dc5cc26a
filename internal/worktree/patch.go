package worktree

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// ReadPatch returns the edits of a unified diff in a file, ordered by name. The
// tree may be from before the patch or from after it. Where it is neither, git
// must have the version to which the patch was made.
func (t *Tree) ReadPatch(ctx context.Context, file string, wanted func(path string) bool) ([]Edit, error) {
	data, err := readRegular(os.OpenFile, file)
	if err != nil {
		return nil, diffErrorf("can't read the patch: %v", err)
	}
	text := colours.ReplaceAllString(plainText(data), "")
	files, _, err := gitdiff.Parse(strings.NewReader(withPrefixes(text)))
	switch {
	case err != nil:
		return nil, diffErrorf("the patch is malformed (%v); make it with `git diff`", err)
	case len(files) == 0 && strings.TrimSpace(text) != "":
		return nil, diffErrorf("the patch holds no unified diff; make it with `git diff` or `diff -u`")
	}
	prefix, _ := t.git(ctx, ".", "rev-parse", "--show-prefix") // a patch needs no git
	var edits []Edit
	for _, f := range files {
		var e Edit
		for name, into := range map[*string]*string{&f.OldName: &e.OldPath, &f.NewName: &e.Path} {
			if *name != "" && !filepath.IsLocal(t.Relative(*name)) {
				return nil, diffErrorf("the patch names %s, which is outside the repository; make it from the root", *name)
			}
			*into = t.pathInPatch(*name, strings.TrimSpace(string(prefix)))
		}
		if f.IsCopy {
			f.OldName, e.OldPath = e.OldPath, ""
		}
		if wanted(e.Name()) && !f.IsBinary && !t.leavesOut(e.Name()) {
			if err := t.recoverTexts(ctx, &e, f); err != nil {
				return nil, err
			}
		}
		edits = append(edits, e)
	}
	edits = t.withLinks(edits)
	slices.SortStableFunc(edits, byName)
	return edits, nil
}

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

var (
	sideLine   = regexp.MustCompile(`(?m)^((?:---|\+\+\+) "?)([^/"])`)
	originLine = regexp.MustCompile(`(?m)^(?:rename|copy) from (.+)$`)
)

// withPrefixes puts "a/" before the names in a patch that git made with diff.noprefix. The
// parser would take their first folder for the prefix, and so mean another file.
func withPrefixes(text string) string {
	const start = "\ndiff --git "
	files := strings.Split("\n"+text, start)
	for i, file := range files[1:] {
		names, _, _ := strings.Cut(file, "\n")
		end := strings.Index(file+"\n@@", "\n@@")
		header, half := file[len(names):end], len(names)/2
		if origin := originLine.FindStringSubmatch(header); half > 0 && names[:half] == names[half+1:] {
			name := sideLine.ReplaceAllString("--- "+names[:half], "${1}a/$2")[len("--- "):]
			names = name + " " + name
		} else if origin == nil || !strings.HasPrefix(names, origin[1]+" ") {
			continue
		}
		files[i+1] = names + sideLine.ReplaceAllString(header, "${1}a/$2") + file[end:]
	}
	return strings.Join(files, start)[1:]
}

// pathInPatch returns the path from the root for a name in a patch, which may be
// from the top of a larger repository, or start with "a/" or "b/".
func (t *Tree) pathInPatch(name, prefix string) string {
	if name == "" {
		return ""
	}
	name = path.Clean(t.Relative(strings.TrimRight(name, " ")))
	if t.Has(name) || t.leavesOut(name) {
		return name
	}
	if first, rest, ok := strings.Cut(name, "/"); ok && (first == "a" || first == "b" || t.Has(rest) && len(t.filesUnder(first)) == 0) {
		name = rest
	}
	return strings.TrimPrefix(name, prefix)
}

func (t *Tree) filesUnder(dir string) []string {
	files := t.Files()
	from, _ := slices.BinarySearch(files, dir+"/")
	to, _ := slices.BinarySearch(files, dir+"0") // the character after "/"
	return files[from:to]
}

// recoverTexts fills in both texts of an edit from the one that can be had.
func (t *Tree) recoverTexts(ctx context.Context, e *Edit, f *gitdiff.File) error {
	if e.Path == "" {
		e.Old, _, _ = apply("", f.TextFragments, gitdiff.OpDelete)
		return nil
	}
	if e.OldPath == "" && !f.IsCopy {
		e.New, _, _ = apply("", f.TextFragments, gitdiff.OpAdd)
		return nil
	}
	source := e.OldPath
	if f.IsCopy {
		source = f.OldName
	}
	before, after := t.text(source), t.text(e.Path)
	forward, ahead, applies := apply(before, f.TextFragments, gitdiff.OpAdd)
	backward, behind, reverts := apply(after, f.TextFragments, gitdiff.OpDelete)
	applies, reverts = applies && t.Has(source), reverts && t.Has(e.Path)
	switch {
	case reverts && (!applies || behind.betterThan(ahead)):
		e.Old, e.New = backward, after
	case applies:
		e.Old, e.New = before, forward
	default:
		var blobs map[string]string
		if objectName.MatchString(f.OldOIDPrefix) {
			blobs, _ = t.blobs(ctx, ".", []string{f.OldOIDPrefix}) // without git there is no such version
		}
		e.Old = blobs[f.OldOIDPrefix]
		if e.New, _, applies = apply(e.Old, f.TextFragments, gitdiff.OpAdd); !applies {
			return diffErrorf("the patch does not fit %s, neither as done nor as still to do; check out the commit that it was made on", e.Name())
		}
	}
	if f.IsCopy {
		e.Old = ""
	}
	return nil
}

var objectName = regexp.MustCompile(`^[0-9a-f]{4,64}$`)

// fit is how well a patch matched a text. A patch that only adds lines at a
// file's end matches both before and after; more lines match after.
type fit struct{ lines, shift int }

func (f fit) betterThan(other fit) bool {
	return f.shift < other.shift || f.shift == other.shift && f.lines >= other.lines
}

// apply returns a text with the hunks done (when the lines to keep are those of
// [gitdiff.OpAdd]) or undone. Like patch, it looks for each near its stated line.
func apply(text string, hunks []*gitdiff.TextFragment, keep gitdiff.LineOp) (result string, quality fit, ok bool) {
	var lines, out []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	done := 0
	for _, hunk := range hunks {
		var from, to []string
		for _, line := range hunk.Lines {
			text := strings.TrimPrefix(strings.TrimSuffix(line.Line, "\n"), "\ufeff")
			if line.Op != keep {
				from = append(from, text)
			}
			if line.Op == keep || line.Op == gitdiff.OpContext {
				to = append(to, text)
			}
		}
		stated := int(hunk.OldPosition)
		if keep == gitdiff.OpDelete {
			stated = int(hunk.NewPosition)
		}
		stated = max(0, stated-min(len(from), 1)-done) // an empty range names the line before it
		at, found := nearest(lines[done:], from, stated)
		if !found {
			return "", fit{}, false
		}
		quality.lines, quality.shift = quality.lines+len(from), quality.shift+max(at-stated, stated-at)
		out = append(append(out, lines[done:done+at]...), to...)
		done += at + len(from)
	}
	return strings.Join(append(append(out, lines[done:]...), ""), "\n"), quality, true
}

// nearest returns the place of part in lines that is closest to an index.
func nearest(lines, part []string, index int) (int, bool) {
	index = min(index, len(lines))
	for distance := range len(lines) + 1 {
		for _, at := range []int{index - distance, index + distance} {
			if at >= 0 && at+len(part) <= len(lines) && slices.Equal(lines[at:at+len(part)], part) {
				return at, true
			}
		}
	}
	return 0, false
}
