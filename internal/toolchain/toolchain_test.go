package toolchain

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sextant-nav/sextant/internal/testkit/assert"
)

var widget = Tool{Name: "widget", Version: "v1.2.3", Probe: []string{"--version"}, Go: "example.com/widget"}

// installsWidget stands in for go install.
const installsWidget = `/bin/mkdir -p "$GOBIN"
printf '#!/bin/sh\necho widget >>"$LOG"; echo v1.2.3\n' >"$GOBIN/widget"
/bin/chmod +x "$GOBIN/widget"`

// A machine has nothing on PATH but the scripts that a test puts there.
type machine struct {
	t       *testing.T
	dir     string
	notices atomic.Int32
}

func newMachine(t *testing.T) *machine { return &machine{t: t, dir: t.TempDir()} }

// manager returns a manager that shares nothing with earlier ones but the disk,
// as that of another process would.
func (h *machine) manager() *Manager {
	return &Manager{
		Dir:    filepath.Join(h.dir, "my tools"),
		Env:    []string{"PATH=" + h.dir + "/bin", "HOME=" + h.dir, "LOG=" + h.dir + "/log", onlyPathVariable + "=1"},
		Notify: func(string) { h.notices.Add(1) },
	}
}

// script writes an executable that logs each of its runs.
func (h *machine) script(name, body string) string {
	h.t.Helper()
	path := filepath.Join(h.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		h.t.Fatal(err)
	}
	text := "#!/bin/sh\necho " + filepath.Base(name) + ` >>"$LOG"` + "\n" + body + "\n"
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		h.t.Fatal(err)
	}
	return path
}

func (h *machine) runs(name string) int {
	log, _ := os.ReadFile(filepath.Join(h.dir, "log"))
	return strings.Count(string(log), name+"\n")
}

func ensure(t *testing.T, m *Manager, tool Tool) Program {
	t.Helper()
	p, err := m.Ensure(t.Context(), tool)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v doesn't say %q", err, part)
		}
	}
}

func TestCopyOnPath(t *testing.T) {
	private, picky := widget, widget
	private.Private = true
	picky.Accept = func(out string) bool { return strings.Contains(out, "v1.") }
	for name, c := range map[string]struct {
		tool   Tool
		onPath string
		taken  bool
	}{
		"working":      {widget, "echo widget v0.9.0", true},
		"failing shim": {widget, "exit 1", false},
		"too old":      {picky, "echo widget v0.9.0", false},
		"private":      {private, "echo widget v0.9.0", false},
	} {
		t.Run(name, func(t *testing.T) {
			h := newMachine(t)
			h.script("bin/go", installsWidget)
			want := Program{Path: h.script("bin/widget", c.onPath), Version: "v0.9.0"}
			if !c.taken {
				prefix := filepath.Join(h.dir, "my tools/widget-v1.2.3")
				want = Program{Path: prefix + "/bin/widget", Prefix: prefix, Version: "v1.2.3"}
			}
			if got := ensure(t, h.manager(), c.tool); got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestOverrideWinsAndNeverFallsBack(t *testing.T) {
	h := newMachine(t)
	h.script("bin/widget", "")
	mine := h.script("mine/widget", "")
	m := h.manager()
	m.Programs = map[string]string{"widget": mine}
	if got := ensure(t, m, widget).Path; got != mine {
		t.Errorf("got %s, want %s", got, mine)
	}
	h.script("mine/widget", "echo no licence; exit 1")
	_, err := m.Ensure(t.Context(), widget)
	wantError(t, err, mine, "no licence", "remove that setting")
}

func TestWarmEnsureRunsNothing(t *testing.T) {
	h := newMachine(t)
	h.script("bin/go", installsWidget)
	ensure(t, h.manager(), widget)
	before := h.runs("widget")
	ensure(t, h.manager(), widget)
	if h.runs("widget") != before || h.runs("go") != 1 {
		t.Error("a finished install was probed or redone")
	}

	h.script("bin/widget", "")
	m := h.manager()
	for range 3 {
		ensure(t, m, widget)
	}
	if got := h.runs("widget") - before; got != 1 {
		t.Errorf("the copy on PATH was probed %d times", got)
	}
}

func TestManyInstallOnce(t *testing.T) {
	h := newMachine(t)
	h.script("bin/go", installsWidget)
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if _, err := h.manager().Ensure(t.Context(), widget); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if h.runs("go") != 1 || h.notices.Load() != 1 {
		t.Errorf("%d installs and %d notices, want one of each", h.runs("go"), h.notices.Load())
	}
}

func TestInterruptedInstallIsNeverUsed(t *testing.T) {
	h := newMachine(t)
	h.script("bin/go", installsWidget+"\necho halfway >>\"$LOG\"; /bin/sleep 600")
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() {
		_, err := h.manager().Ensure(ctx, widget)
		result <- err
	}()
	assert.Eventually(t, "the install is half done", func() bool { return h.runs("halfway") == 1 })
	if _, err := h.manager().Find(t.Context(), widget); !errors.Is(err, ErrMissing) {
		t.Errorf("Find during an install: %v", err)
	}
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}

	// A killed process cleans nothing up.
	junk := h.script("my tools/widget-v1.2.3/bin/junk", "")
	h.script("bin/go", installsWidget)
	ensure(t, h.manager(), widget)
	if isExecutable(junk) {
		t.Error("the new install kept a file of the interrupted one")
	}
}

func TestFailedInstallBacksOff(t *testing.T) {
	h := newMachine(t)
	h.script("bin/go", "echo network is down >&2; exit 1")
	for range 3 {
		_, err := h.manager().Ensure(t.Context(), widget)
		wantError(t, err, "widget is not installed", "network is down", "sextant setup")
	}
	if got := h.runs("go"); got != 1 {
		t.Errorf("tried %d times within the back-off", got)
	}

	m := h.manager()
	m.Retry = true
	if _, err := m.Ensure(t.Context(), widget); err == nil || h.runs("go") != 2 {
		t.Errorf("Retry: %v after %d tries", err, h.runs("go"))
	}

	past := time.Now().Add(-2 * installBackoff)
	if err := os.Chtimes(m.folder(widget)+".failed", past, past); err != nil {
		t.Fatal(err)
	}
	h.script("bin/go", installsWidget)
	ensure(t, h.manager(), widget)
}

func TestErrorsNameCauseAndRemedy(t *testing.T) {
	h := newMachine(t)
	_, err := h.manager().Ensure(t.Context(), widget)
	wantError(t, err, "no go on PATH", "sextant setup # after installing Go")

	h.script("bin/npm", "")
	_, err = h.manager().Ensure(t.Context(), Tool{Name: "gadget", Version: "1", NPM: []string{"gadget@1"}})
	wantError(t, err, "no node on PATH", "Node.js")

	file := h.script("bin/go", installsWidget)
	m := h.manager()
	m.NoInstall = true
	_, err = m.Ensure(t.Context(), widget)
	wantError(t, err, "SEXTANT_NO_INSTALL=1", "SEXTANT_NO_INSTALL=0 sextant setup")

	m = h.manager()
	m.Dir = filepath.Join(file, "tools")
	_, err = m.Ensure(t.Context(), widget)
	wantError(t, err, "set SEXTANT_HOME")

	if h.runs("go") != 0 || h.notices.Load() != 0 {
		t.Error("an install began")
	}
}

func TestRustupThenConda(t *testing.T) {
	analyzer := Tool{Name: "analyzer", Version: "1", Probe: []string{"--version"}, Rustup: []string{"analyzer", "src"}, Conda: []string{"rust=1"}}
	// The analyzer is present, but src is not until it is added.
	setUp := func(t *testing.T, add string) *machine {
		h := newMachine(t)
		h.script("stable/analyzer", "echo analyzer 1.0")
		h.script("bin/rustup", `case "$1 $2" in
"which analyzer") echo "$HOME/stable/analyzer";;
"component list") echo analyzer-x86_64-linux; if [ -e "$HOME/added" ]; then echo src; fi;;
"component add") `+add+`;;
esac`)
		if err := os.Symlink("rustup", filepath.Join(h.dir, "bin/analyzer")); err != nil {
			t.Fatal(err)
		}
		h.script("bin/micromamba", `/bin/mkdir -p "$5/bin"; /bin/cp "$HOME/stable/analyzer" "$5/bin"`)
		_, err := h.manager().Find(t.Context(), analyzer)
		wantError(t, err, "component src is missing")
		return h
	}

	h := setUp(t, `: >"$HOME/added"`)
	for range 2 {
		if got, want := ensure(t, h.manager(), analyzer).Path, filepath.Join(h.dir, "stable/analyzer"); got != want {
			t.Errorf("got %s, want %s and not the proxy", got, want)
		}
	}
	if h.runs("micromamba") != 0 || h.notices.Load() != 1 {
		t.Error("installed more than once")
	}

	h = setUp(t, "exit 1")
	m := h.manager()
	if got := ensure(t, m, analyzer); got.Prefix != m.folder(analyzer) {
		t.Errorf("got %+v, want the conda prefix", got)
	}
}

func TestBarePathFindsUsualHomes(t *testing.T) {
	h := newMachine(t)
	h.script(".nvm/versions/node/v9.11.2/bin/widget", "")
	newest := h.script(".nvm/versions/node/v20.1.0/bin/widget", "")
	h.script("repository/widget", "")
	t.Chdir(filepath.Join(h.dir, "repository"))
	m := &Manager{Env: []string{"PATH=.:", "HOME=" + h.dir}}
	if got, err := m.LookPath("widget"); got != newest {
		t.Errorf("got %q, %v; want %s", got, err, newest)
	}
	out, err := m.Command(t.Context(), "sh", "-c", "command -v widget").Output()
	if got := strings.TrimSpace(string(out)); got != newest {
		t.Errorf("a child finds %q, %v; want %s", got, err, newest)
	}
}
