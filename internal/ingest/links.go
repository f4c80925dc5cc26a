package ingest

import (
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/worktree"
)

// linkCompiler is a language whose compiler reads a source anew at each place where a
// symlink puts it. To any other, such a link is a second name of one file.
type linkCompiler interface {
	// CompilesLinkedFolders reports whether that also changes what a linked folder's files mean.
	CompilesLinkedFolders() bool
}

// LinkRules returns the value for [worktree.Options.Links].
func LinkRules(settings *config.Settings) func(path string) worktree.LinkRule {
	languages := all.Configured(settings)
	return func(path string) (rule worktree.LinkRule) {
		for _, l := range languages {
			switch l.Claims(path) {
			case lang.Source:
				compiler, ok := l.(linkCompiler)
				return worktree.LinkRule{Needed: true, Follow: ok, FollowFolders: ok && compiler.CompilesLinkedFolders()}
			case lang.Manifest:
				rule.Follow = true
			}
		}
		return rule
	}
}
