package golang_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/workspace"
)

func TestModulesArriveBeforeAWholeIndex(t *testing.T) {
	testkit.NeedsServers(t)
	const manifest = "module example.com/console\n\ngo 1.24\n"
	library := testkit.Project(t, "-- go.mod --\n"+manifest+"-- console.go --\npackage console\n\ntype Screen struct{}\n\nfunc (Screen) Clear() {}\n")
	var zipped bytes.Buffer
	if err := modzip.CreateFromDir(&zipped, module.Version{Path: "example.com/console", Version: "v1.0.0"}, library); err != nil {
		t.Fatal(err)
	}
	proxy := t.TempDir()
	for extension, content := range map[string]string{".zip": zipped.String(), ".mod": manifest, ".info": `{"Version":"v1.0.0"}`} {
		testkit.Write(t, proxy, "example.com/console/@v/v1.0.0"+extension, content)
	}
	root := testkit.Project(t, `
-- go.mod --
module example.com/m

go 1.24

require example.com/console v1.0.0
-- a.go --
package m

func A() { A() }
-- a_windows.go --
package m

import "example.com/console"

func Reset(s console.Screen) { s.Clear() }
`)
	env := append(os.Environ(), "GOOS=linux", "GOPROXY=file://"+proxy, "GOSUMDB=off", "GOFLAGS=-modcacherw")
	tidy := exec.Command("go", "mod", "tidy")
	tidy.Dir, tidy.Env = root, append(slices.Clip(env), "GOMODCACHE="+t.TempDir())
	if output, err := tidy.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	index(t, testkit.Open(t, testkit.Project(t, project))) // gopls cannot be installed from this proxy

	w := testkit.OpenWith(t, workspace.Options{Root: root, Dir: filepath.Join(t.TempDir(), "index"), Env: append(env, "GOMODCACHE="+t.TempDir())})
	if got := index(t, w); got.ServerStarts != 2 {
		t.Errorf("two files in two builds took %+v", got)
	}
	if answer := w.Text("callees", map[string]any{"symbol": "Reset"}); !strings.Contains(answer, "Screen.Clear") || !strings.Contains(answer, ", complete") {
		t.Error(answer)
	}
}

func TestAnotherBuildLoadsFoldersAsTheyAreNeeded(t *testing.T) {
	testkit.NeedsServers(t)
	const use = "\n\nimport \"example.com/m/store\"\n\nfunc Use(s store.Store) { s.Get() }\n"
	root := testkit.Project(t, project+"-- first/use_plan9.go --\npackage first"+use+"-- second/doc.go --\npackage second\n")
	w := testkit.Open(t, root)
	index(t, w)
	testkit.Write(t, root, "second/use_plan9.go", "package second"+use)
	if got := index(t, w); got.ServerStarts != 0 {
		t.Errorf("a second folder took %+v", got)
	}
	if answer := w.Text("callers", map[string]any{"symbol": "Store.Get"}); !strings.Contains(answer, "5 calls in 5 functions, complete") {
		t.Error(answer)
	}
}

func TestSteadyCodeIsAskedInOneBuild(t *testing.T) {
	testkit.NeedsServers(t)
	root := testkit.Project(t, `
-- go.mod --
module example.com/m

go 1.24
-- sys/sys_linux.go --
package sys

type File struct{}

func (File) Close() {}

func Open() File { return File{} }
-- sys/sys_windows.go --
package sys

type Pipe struct{}

func (Pipe) Close() {}

func Open() Pipe { return Pipe{} }
-- app/app.go --
package app

import "example.com/m/sys"

type door struct{}

func (door) Close() {}

func Start() { sys.Open() }
func Leave() { door{}.Close() }
`)
	w := testkit.OpenWith(t, workspace.Options{Root: root, Dir: filepath.Join(t.TempDir(), "index"), Env: append(os.Environ(), "GOOS=linux")})
	answer := w.Text("callers", map[string]any{"symbol": "Pipe.Close"})
	if got := w.Engine().Counters().ServerStarts; got != 1 || !strings.Contains(answer, "no calls, complete") {
		t.Errorf("%d servers answered\n%s", got, answer)
	}
}

// The go command counts the first file that imports a missing package as part of that package.
func TestAMissingImportSpoilsNoOtherFile(t *testing.T) {
	testkit.NeedsServers(t)
	const use = "func Use(s store.Store) { s.Get() }\n"
	w := testkit.Open(t, testkit.Project(t, project+`-- aa/aa.go --
package aa

import (
	"example.com/m/generated"
	"example.com/m/store"
)

var _ = generated.Name

`+use+"-- aa/more.go --\npackage aa\n"))
	index(t, w)
	answer := w.Text("callers", map[string]any{"symbol": "Store.Get"})
	if resolved, _, _ := strings.Cut(answer, "by name only, unresolved"); !strings.Contains(resolved, "\napi/api.go\n") {
		t.Error(answer)
	}
}
