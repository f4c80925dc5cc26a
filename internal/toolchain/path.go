package toolchain

import (
	"cmp"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/sextant-nav/sextant/internal/pathname"
)

// usualHomes lists where toolchains live. They are searched after PATH,
// because editors and agents often start Sextant with a bare one. An entry
// whose variable is unset is skipped; a star stands for a version.
var usualHomes = []string{
	"$GOROOT/bin", "$GOBIN", "$GOPATH/bin", "$HOME/go/bin", "/usr/local/go/bin",
	"$CARGO_HOME/bin", "$HOME/.cargo/bin", "/usr/local/cargo/bin",
	"$NVM_BIN", "$VOLTA_HOME/bin", "$HOME/.volta/bin",
	"$HOME/.local/share/fnm/aliases/default/bin", "$HOME/.fnm/aliases/default/bin",
	"$HOME/Library/Application Support/fnm/aliases/default/bin",
	"$NVM_DIR/versions/node/*/bin", "$HOME/.nvm/versions/node/*/bin",
	"$HOME/.local/share/mise/shims", "$HOME/.asdf/shims", "$HOME/.nodenv/shims",
	"$HOME/.local/bin", "$HOME/.nix-profile/bin", "$HOME/micromamba/bin",
	"/opt/homebrew/bin", "/opt/homebrew/opt/rustup/bin", "/home/linuxbrew/.linuxbrew/bin", "/opt/local/bin",
	"/usr/local/bin", "/usr/bin", "/bin", "/snap/bin", "/run/current-system/sw/bin",
	"/usr/lib/go/bin", "$HOME/sdk/go*/bin",
}

// onlyPathVariable, set to 1, keeps the search to PATH itself.
const onlyPathVariable = "SEXTANT_ONLY_PATH"

// Getenv returns a variable of the environment that children are given.
func (m *Manager) Getenv(key string) string {
	if m.Env == nil {
		return os.Getenv(key)
	}
	for _, entry := range slices.Backward(m.Env) {
		if k, value, _ := strings.Cut(entry, "="); k == key {
			return value
		}
	}
	return ""
}

// LookPath returns the absolute path of an executable, searching PATH and then
// the usual homes of toolchains. A name with a slash is only checked.
func (m *Manager) LookPath(name string) (string, error) {
	if strings.Contains(name, "/") {
		if isExecutable(name) {
			return filepath.Abs(name)
		}
	} else if found := m.candidates(name); len(found) > 0 {
		return found[0], nil
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

// BetterFoundBy returns a program that m has needed and that other finds in a
// folder of its PATH which m's PATH lacks, unless m finds that same one. It
// returns "" if other's PATH has nothing to add.
func (m *Manager) BetterFoundBy(other *Manager) string {
	own := filepath.SplitList(m.Getenv("PATH"))
	added := slices.DeleteFunc(filepath.SplitList(other.Getenv("PATH")), func(dir string) bool { return slices.Contains(own, dir) })
	if len(added) == 0 {
		return ""
	}
	// Servers look for the toolchains themselves.
	names := []string{"go", "node", "cargo", "git"}
	for name := range m.sought.Range {
		names = append(names, name.(string))
	}
	for _, name := range names {
		for _, dir := range added {
			path := filepath.Join(dir, name)
			if !isExecutable(path) {
				continue
			}
			ours, _ := m.LookPath(name)
			if theirs, _ := other.LookPath(name); theirs == path && !pathname.SameFile(ours, path) {
				return path
			}
		}
	}
	return ""
}

// candidates lists every executable called name, best first.
func (m *Manager) candidates(name string) []string {
	m.sought.Store(name, true)
	var found []string
	for _, dir := range m.searchPath() {
		if path := filepath.Join(dir, name); isExecutable(path) {
			found = append(found, path)
		}
	}
	return found
}

// searchPath drops PATH's relative entries: in a repository they would name
// that repository's files.
func (m *Manager) searchPath() []string {
	var dirs []string
	add := func(dir string) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range filepath.SplitList(m.Getenv("PATH")) {
		add(dir)
	}
	if m.Getenv(onlyPathVariable) == "1" {
		return dirs
	}
	for _, home := range usualHomes {
		for _, dir := range m.expandHome(home) {
			add(dir)
		}
	}
	return dirs
}

// expandHome returns the folders that an entry of usualHomes names, newest version first.
func (m *Manager) expandHome(pattern string) []string {
	unset := false
	pattern = os.Expand(pattern, func(key string) string {
		value := m.Getenv(key)
		if key == "HOME" {
			value = m.home()
		}
		unset = unset || value == ""
		return value
	})
	if unset {
		return nil
	}
	dirs, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	version := func(dir string) string {
		return "v" + strings.TrimLeft(filepath.Base(filepath.Dir(dir)), "vgo")
	}
	slices.SortFunc(dirs, func(a, b string) int {
		return cmp.Or(semver.Compare(version(b), version(a)), strings.Compare(a, b))
	})
	return dirs
}

func (m *Manager) home() string {
	if home := m.Getenv("HOME"); home != "" {
		return home
	}
	if u, err := user.Current(); err == nil {
		return u.HomeDir
	}
	return ""
}

// environ is the environment of a child. Go and cargo find their caches by HOME.
func (m *Manager) environ() []string {
	env := slices.Clone(m.Env)
	if m.Env == nil {
		env = os.Environ()
	}
	env = slices.DeleteFunc(env, func(entry string) bool {
		return strings.HasPrefix(entry, "PATH=") || strings.HasPrefix(entry, "HOME=")
	})
	if m.Temp != "" {
		env = append(env, "TMPDIR="+m.Temp)
	}
	return append(env, "HOME="+m.home(), "PATH="+strings.Join(m.searchPath(), string(filepath.ListSeparator)))
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
