package worktree

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/config"
)

// A LinkRule says what a file is to a project when a symlink leads to it. By the zero rule it is nothing.
type LinkRule struct {
	// Follow makes a link to one of the Tree's files a file of its own. That suits a
	// compiler to which a text means something else at each of its places.
	Follow bool
	// FollowFolders does the same for the files behind a link to a folder, where that link
	// stands beside a file with the same rule.
	FollowFolders bool
	// Needed makes a link to any other file, such as an ignored one, a file that cannot be
	// read, so that it is missed aloud.
	Needed bool
}

// A link is one of a Tree's files that a symlink leads to.
type link struct {
	// target is the file that has its content, and stat is that file's. Without one, refusal says why.
	target  string
	stat    Stat
	refusal error
}

var (
	errLeadsOut     = errors.New("it is a link that leads out of the root")
	errLeadsIgnored = errors.New("it is a link to what is ignored or excluded")
)

// resolveLinks finds what all symlinks lead to after a scan, and adds the differences to it.
// Of what is not in the Tree it reads only stats.
func (s *scanner) resolveLinks() {
	s.links = map[string]link{}
	for f := range s.tree.linking {
		for _, name := range f.links {
			if !s.resolveLink(f, name) {
				s.tree.polled[f] = true // no event tells when its target comes or goes
			}
		}
	}
	for name := range s.tree.links {
		_, isLink := s.links[name]
		if _, isFile := s.changed[name]; !isLink && !isFile {
			s.removed = append(s.removed, name)
		}
	}
	for name, l := range s.links {
		before, known := s.tree.links[name]
		if _, edited := s.changed[l.target]; edited || !known || before != l {
			s.changed[name] = l.stat
		}
	}
	s.removed = slices.DeleteFunc(s.removed, func(name string) bool { _, isLink := s.links[name]; return isLink })
}

// resolveLink reports whether a link of f leads into the Tree.
func (s *scanner) resolveLink(f *folder, name string) bool {
	t := s.tree
	absolute, err := filepath.EvalSymlinks(filepath.Join(t.root, name))
	if err != nil {
		return false // it dangles or loops, and no compiler reads it
	}
	refusal := errLeadsOut
	if config.IsUnder(absolute, t.root) {
		refusal = errLeadsIgnored
		target, _ := filepath.Rel(t.root, absolute) // both are absolute
		parent := t.top.nearest(target)
		if stat, ok := parent.files[target]; ok {
			if t.linkRule(name).Follow {
				s.links[name] = link{target: target, stat: stat}
			}
			return true
		}
		if sub := parent.subs[path.Base(target)]; sub != nil && sub.path == target {
			if !strings.HasPrefix(name, sub.prefix()) && t.followsFoldersIn(f) {
				s.followFolder(name, sub)
			}
			return true
		}
	}
	switch info, err := os.Stat(absolute); {
	case config.IsUnder(t.root, absolute): // a loop, through the root
		return true
	case err != nil:
	case info.IsDir() && t.includes(f.scope, path.Base(name), name, true) && mayHoldSource(name, absolute):
		s.unreadable[name] = refusal
	case info.Mode().IsRegular() && t.linkRule(name).Needed:
		s.links[name] = link{refusal: refusal}
	}
	return false
}

func (t *Tree) followsFoldersIn(f *folder) bool {
	for file := range f.files {
		if t.linkRule(file).FollowFolders {
			return true
		}
	}
	return false
}

// followFolder adds the files under a folder at another place.
func (s *scanner) followFolder(place string, f *folder) {
	for file, stat := range f.files {
		if name := path.Join(place, path.Base(file)); s.tree.linkRule(name).FollowFolders {
			s.links[name] = link{target: file, stat: stat}
		}
	}
	for name, sub := range f.subs {
		s.followFolder(path.Join(place, name), sub)
	}
}

// mayHoldSource is false for a link to a folder of a tool's settings, of dependencies or of build output.
func mayHoldSource(name, target string) bool {
	base := path.Base(name)
	if strings.HasPrefix(base, ".") || slices.ContainsFunc(strings.Split(target, "/"), isSkipped) {
		return false
	}
	for _, marker := range markers {
		if _, err := os.Lstat(filepath.Join(target, marker.file)); err == nil && isMarker(marker.file, base) {
			return false
		}
	}
	return true
}

// withLinks adds to some edits those that they make through the links that are followed.
func (t *Tree) withLinks(edits []Edit) []Edit {
	t.mu.RLock()
	defer t.mu.RUnlock()
	edited := map[string]Edit{}
	for _, e := range edits {
		edited[e.Path] = e
	}
	for name, l := range t.links {
		_, listed := edited[name]
		if e, ok := edited[l.target]; ok && !listed && l.refusal == nil {
			edits = append(edits, Edit{OldPath: name, Path: name, Old: e.Old, New: e.New})
		}
	}
	return edits
}

// Relative returns what follows the root in an absolute path, which may lead to the root through
// symlinks. It returns any other text as it is.
func (t *Tree) Relative(name string) string {
	if !path.IsAbs(name) {
		return name
	}
	for end := 1; end <= len(name); end++ {
		if (end == len(name) || name[end] == '/') && (name[:end] == t.root || config.Canonical(name[:end]) == t.root) {
			return strings.TrimLeft(name[end:], "/")
		}
	}
	return name
}
