//go:build !linux

package worktree

// Only inotify can prove that no event is still on its way, so on other systems there is no watcher
// and every Changes scans.
type watcher struct{}

func newWatcher() *watcher { return nil }

func (*watcher) add(*folder, string) {}
func (*watcher) remove(*folder)      {}
func (*watcher) drain() bool         { return false }
func (*watcher) failed() bool        { return true }
func (*watcher) close()              {}
