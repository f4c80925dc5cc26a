package lspclient_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit/assert"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/lspclient"
)

func TestGopls(t *testing.T) {
	if testing.Short() {
		t.Skip("starts gopls")
	}
	ctx := t.Context()
	cache, err := os.UserCacheDir()
	assert.NoError(t, err)
	tools := &toolchain.Manager{Dir: filepath.Join(cmp.Or(os.Getenv("SEXTANT_HOME"), filepath.Join(cache, "sextant")), "tools")}
	gopls, err := tools.Ensure(ctx, toolchain.Tool{Name: "gopls", Version: "v0.23.0", Probe: []string{"version"}, Go: "golang.org/x/tools/gopls"})
	assert.NoError(t, err)

	root, err := filepath.EvalSymlinks(t.TempDir())
	assert.NoError(t, err)
	root = filepath.Join(root, "my café #1")
	assert.NoError(t, os.Mkdir(root, 0o755))
	write := func(name, text string) string {
		path := filepath.Join(root, name)
		assert.NoError(t, os.WriteFile(path, []byte(text), 0o644))
		return path
	}
	const useText = "package p\n\nvar _, _ = \"😀\", T{}.Run\n"
	write("go.mod", "module p\n\ngo 1.21\n")
	use := write("use.go", useText)
	def := write("déf.go", "package p\ntype I interface{ Run() }\ntype T struct{}\nfunc (T) Run() {}\n")
	span := func(path string, line, character int) lspclient.Location {
		return lspclient.Location{Path: path, Start: lspclient.Position{Line: line, Character: character}, End: lspclient.Position{Line: line, Character: character + len("Run")}}
	}
	call, method, abstract := span(use, 2, 21), span(def, 3, 9), span(def, 1, 18)
	expect := func(want lspclient.Location) func([]lspclient.Location, error) {
		return func(got []lspclient.Location, err error) {
			t.Helper()
			if !slices.Equal(got, []lspclient.Location{want}) {
				t.Errorf("got %v, %v; want %v", got, err, want)
			}
		}
	}

	c := start(t, lspclient.Config{Name: "gopls", Cmd: tools.Command(ctx, gopls.Path), Folders: []string{root}})
	assert.NoError(t, c.Open(ctx, use, "go", useText))
	var wg sync.WaitGroup
	for range 200 {
		wg.Go(func() { expect(method)(c.Definition(ctx, use, call.Start)) })
	}
	wg.Wait()
	expect(call)(c.References(ctx, def, method.Start))
	expect(method)(c.Implementation(ctx, def, abstract.Start))

	assert.NoError(t, os.Remove(def))
	moved := write("moved.go", "package p\ntype T struct{}\nfunc (T) Run() {}\n")
	assert.NoError(t, c.Changed(ctx, []lspclient.FileEvent{{Path: def, Kind: lspclient.Deleted}, {Path: moved, Kind: lspclient.Created}}))
	assert.NoError(t, c.Open(ctx, use, "go", "\n"+useText))
	expect(span(moved, 2, 9))(c.Definition(ctx, use, lspclient.Position{Line: 3, Character: 21}))
}
