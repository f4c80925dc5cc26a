package worktree

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/pathname"
)

// A repository holds what git keeps outside the folders that are scanned: which files are tracked,
// and the ignore files that apply from above. The root has one even when there is no git.
type repository struct {
	dir       string // the folder of the Tree that it is for
	prefix    string // what the paths under dir start with
	ownGitDir string // "" unless dir itself has a .git
	gitDir    string // "" outside git
	top       string // dir, or a folder above it when the root is only part of a repository

	index, settings, ignoreFiles stamps
	globalIgnoreFile             string
	ignoreTexts                  []string

	tracked []string // sorted, from dir
	rules   *rules
}

// stamps tells when any of some files may have changed.
type stamps map[string]Stat

func stamp(files ...string) stamps {
	s := stamps{}
	for _, file := range files {
		s[file] = statPath(file)
	}
	return s
}

func (s stamps) changed() bool {
	for file, before := range s {
		if !before.proves(statPath(file)) {
			return true
		}
	}
	return false
}

func openRepository(dir, prefix, gitDir string) *repository {
	r := &repository{dir: dir, prefix: prefix, ownGitDir: gitDir, gitDir: gitDir, top: dir}
	for top := dir; r.gitDir == "" && top != filepath.Dir(top); {
		top = filepath.Dir(top)
		if r.gitDir = gitDirOf(top); r.gitDir != "" {
			r.top = top
		}
	}
	var group sync.WaitGroup
	group.Go(r.loadTracked)
	r.loadSettings()
	r.loadRules()
	group.Wait()
	return r
}

// markChanges reloads what changed outside the scanned folders, and marks the folders that this
// affects. f is the repository's own folder.
func (r *repository) markChanges(f *folder) {
	settingsChanged := r.settings.changed()
	if settingsChanged {
		r.loadSettings()
	}
	if settingsChanged || r.ignoreFiles.changed() {
		before := r.ignoreTexts
		if r.loadRules(); !slices.Equal(before, r.ignoreTexts) {
			f.mark(staleTree)
		}
	}
	if !r.index.changed() {
		return
	}
	before := r.tracked
	r.loadTracked()
	for after := r.tracked; len(before) > 0 || len(after) > 0; {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0] < after[0]:
			f.nearest(before[0]).mark(staleFolder)
			before = before[1:]
		case len(before) == 0 || after[0] < before[0]:
			f.nearest(after[0]).mark(staleFolder)
			after = after[1:]
		default:
			before, after = before[1:], after[1:]
		}
	}
}

// tracks reports whether git tracks the file or submodule at path, or a file under that folder.
func (r *repository) tracks(path string, isDir bool) bool {
	rel := path[len(r.prefix):]
	if _, found := slices.BinarySearch(r.tracked, rel); found || !isDir {
		return found
	}
	i, _ := slices.BinarySearch(r.tracked, rel+"/")
	return i < len(r.tracked) && strings.HasPrefix(r.tracked[i], rel+"/")
}

func (r *repository) loadTracked() {
	if r.gitDir == "" {
		return
	}
	r.index = stamp(filepath.Join(r.gitDir, "index"))
	r.tracked = strings.FieldsFunc(r.git("ls-files", "-z"), func(c rune) bool { return c == 0 })
	slices.Sort(r.tracked)
	r.tracked = slices.Compact(r.tracked) // a file in conflict is listed once per side
}

// loadSettings finds the user's global ignore file.
func (r *repository) loadSettings() {
	home, _ := config.UserHome() // without one, the files below are merely not found
	xdg := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	files := []string{cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")), filepath.Join(xdg, "config")}
	if r.gitDir != "" {
		files = append(files, filepath.Join(commonDirOf(r.gitDir), "config"))
	}
	r.settings = stamp(files...)
	named := strings.TrimSuffix(r.git("config", "-z", "--path", "--get", "core.excludesFile"), "\x00")
	r.globalIgnoreFile = pathname.From(r.top, cmp.Or(named, filepath.Join(xdg, "ignore")))
}

// secretFiles are ignored before any ignore file says so, as in a folder that is no repository yet.
var secretFiles = []string{".env", ".env.local", ".env.*.local"}

// loadRules reads the ignore files that apply from above, weakest first.
func (r *repository) loadRules() {
	type source struct{ file, folder string }
	sources := []source{{r.globalIgnoreFile, r.top}}
	if r.gitDir != "" {
		sources = append(sources, source{filepath.Join(commonDirOf(r.gitDir), "info", "exclude"), r.top})
	}
	var above []source
	for folder := r.dir; folder != r.top; {
		folder = filepath.Dir(folder)
		above = append(above, source{filepath.Join(folder, ".gitignore"), folder})
	}
	slices.Reverse(above)

	r.rules, r.ignoreTexts, r.ignoreFiles = newRules(nil, r.prefix, "", secretFiles), nil, stamps{}
	for _, s := range append(sources, above...) {
		r.ignoreFiles[s.file] = statPath(s.file)
		text := readText(s.file)
		r.ignoreTexts = append(r.ignoreTexts, text)
		lead := strings.TrimPrefix(r.dir+"/", strings.TrimSuffix(s.folder, "/")+"/")
		next := newRules(r.rules, r.prefix, lead, splitLines(text))
		// A file that ignores the root itself, as one for a home folder's dotfiles does, isn't about this project.
		if next != r.rules && lead != "" && (&rules{patterns: next.patterns}).match(strings.TrimSuffix(lead, "/"), true) {
			continue
		}
		r.rules = next
	}
}

// git returns the output of a git command, or "" if git is missing or fails.
func (r *repository) git(args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	out, err := GitCommand(ctx, r.dir, args...).Output()
	if err != nil {
		return ""
	}
	return string(out)
}

// gitDirOf returns the folder in which git keeps its files for the worktree at dir, or "".
func gitDirOf(dir string) string {
	dotGit := filepath.Join(dir, ".git")
	if info, err := os.Stat(dotGit); err == nil && info.IsDir() {
		return dotGit
	}
	if target, ok := strings.CutPrefix(readText(dotGit), "gitdir:"); ok {
		return pathname.From(dir, strings.TrimSpace(target))
	}
	return ""
}

// commonDirOf returns the git folder that all worktrees of a repository share.
func commonDirOf(gitDir string) string {
	return pathname.From(gitDir, strings.TrimSpace(readText(filepath.Join(gitDir, "commondir"))))
}

// isLinkedWorktree goes by the path alone, so that it also knows a worktree that git has pruned.
func isLinkedWorktree(gitDir string) bool {
	return filepath.Base(gitDir) != ".git" && filepath.Base(filepath.Dir(gitDir)) == "worktrees"
}
