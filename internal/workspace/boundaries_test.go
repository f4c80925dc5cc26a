package workspace_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
	"github.com/sextant-nav/sextant/internal/tool"
)

// secret stands in every file that must not be returned.
const secret = "hunter2"

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// callers returns the places of an answer, with the kind of those that are no direct calls, and the paths of its gaps.
func callers(w *testkit.Workspace, symbol string) (places, gaps []string) {
	var answer tool.Sites
	w.JSON("callers", tool.Args{"symbol": symbol, "all": true}, &answer)
	for _, s := range answer.Sites {
		places = append(places, strings.TrimSuffix(fmt.Sprintf("%s:%d:%d %s", s.Path, s.Line, s.Column, s.Kind), " direct"))
	}
	for _, gap := range answer.Gaps {
		gaps = append(gaps, gap.Path)
	}
	return slices.Sorted(slices.Values(places)), slices.Compact(gaps)
}

// Ruby has no compiler here, so no server starts.
const guarded = `
-- outside/far.rb --
def far(key = "hunter2") end
-- outside/sextant.toml --
hunter2 = 1
-- root/.gitignore --
private/
-- root/.env --
KEY=hunter2
-- root/private/near.rb --
def near(key = "hunter2") end
-- root/later.rb --
def later(key = "hunter2") end
-- root/app.rb --
def app() end
`

func TestNothingIgnoredOrOutsideIsReturned(t *testing.T) {
	for name, script := range map[string]string{"no git": ":", "git": "git init -q; git add app.rb *link* .gitignore; git commit -qm 1"} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name == "git" {
				t.Skip("runs git a hundred times")
			}
			around := testkit.Project(t, guarded)
			root := filepath.Join(around, "root")
			shell(t, root, `ln -s ../outside link; ln -s ../outside/far.rb link.rb; ln -s .env envlink.rb; ln -s .env envlink.txt
				ln -s private privatelink; ln -s ../outside/sextant.toml .; `+script)
			w := testkit.Open(t, root)
			if got := w.Text("grep", tool.Args{"pattern": "hunter."}); strings.Count(got, secret) != 1 {
				t.Fatalf("later.rb alone is not ignored yet, but got:\n%s", got)
			}
			testkit.Write(t, root, ".gitignore", "private/\nlater.rb\n")

			values := []string{"", ".", "hunter.", "far", "near", "later", "key", "--output=written", "HEAD:.env"}
			for _, path := range []string{
				".env", "envlink.rb", "envlink.txt", "later.rb", "private", "private/near.rb", "privatelink/near.rb", "link", "link.rb", "link/far.rb",
				"../outside/far.rb", `..\outside\far.rb`, "private/../../outside/far.rb", around + "/outside/far.rb", root + "/../outside/far.rb", root + "/.env",
			} {
				values = append(values, path, path+":1-1")
			}
			for _, op := range tool.Ops() {
				for _, p := range op.AllParams() {
					// All operations read "in" alike.
					if !op.Query || p.Type != tool.String || len(p.Choices) > 0 || p.Name == "cursor" || p.Name == "in" && op.Name != "grep" {
						continue
					}
					for _, value := range values {
						args := tool.Args{p.Name: value}
						for _, other := range op.Params {
							if other.Required && other.Name != p.Name {
								args[other.Name] = "app"
							}
						}
						if p.File && !filepath.IsAbs(value) {
							args[p.Name] = filepath.Join(root, value)
						}
						response := w.Do(t.Context(), tool.Request{Op: op.Name, Args: args, JSON: true}, nil)
						if all, _ := json.Marshal(response); strings.Contains(string(all), secret) {
							t.Errorf("%s %v gave %s", op.Name, args, all)
						}
					}
				}
			}
			w.Text("export markdown", tool.Args{"output": filepath.Join(around, "notes")})
			if strings.Contains(w.Text("export facts", nil)+shell(t, around, "find notes -type f -exec cat {} +"), secret) {
				t.Error("an export holds the secret")
			}
			packed, err := w.Engine().Pack("", nil)
			if err != nil {
				t.Fatal(err)
			}
			for _, path := range packed.Paths() {
				if strings.Contains(packed.File(path).Source, secret) {
					t.Errorf("a bundle holds the secret in %s", path)
				}
			}
			if _, err := os.Stat(filepath.Join(root, "written")); err == nil {
				t.Error("an argument became an option of git")
			}
			if _, gaps := callers(w, "app"); !slices.Equal(gaps, []string{"app.rb", "envlink.rb", "link", "link.rb", "privatelink"}) {
				t.Errorf("the links are gaps, besides the file that has no compiler, but got %q", gaps)
			}
		})
	}
}

func TestABundleKeepsTheGapOfALinkedFolder(t *testing.T) {
	root := filepath.Join(testkit.Project(t, guarded), "root")
	shell(t, root, "ln -s ../outside link")
	w := testkit.Open(t, root)
	w.Text("status", nil)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	packed, err := w.Engine().Pack("", nil)
	must(err)
	var file bytes.Buffer
	must(packed.Write(&file))
	packed, err = bundle.Read(&file, 1<<20)
	must(err)
	store, err := index.Open(t.TempDir(), index.Options{})
	must(err)
	defer func() { must(store.Close()) }()
	must(packed.Fill(store))

	response, err := tool.Run(t.Context(), tool.Target{Source: store}, tool.Request{Op: "callers", Args: tool.Args{"symbol": "app"}})
	must(err)
	assert.Contains(t, response.Output, "INCOMPLETE", "link: cannot be listed")
}

func TestPrintedCommandsKeepNamesAsWords(t *testing.T) {
	const odd = "-a 'b' $(touch ran) `touch ran`; c"
	root := testkit.Project(t, `
-- `+odd+`/go.mod --
module example.com/m
-- `+odd+`/`+odd+`/a_test.go --
package a
import "testing"
func TestA(t *testing.T) {}
-- `+odd+`/package.json --
{"devDependencies": {"vitest": "1"}}
-- `+odd+`/`+odd+`.test.ts --
import { test } from "vitest"
test("$(touch ran)", () => {})
-- `+odd+`/pytest.ini --
-- `+odd+`/`+odd+`/test_a.py --
def test_a(): pass
-- `+odd+`/Cargo.toml --
[package]
name = "m"
-- `+odd+`/tests/`+odd+`.rs --
#[test] fn a() {}
`)
	w := testkit.Open(t, root)
	// The wait is over at once: no server is needed to know that a changed test must run.
	response := w.Do(t.Context(), tool.Request{Op: "impact", Args: tool.Args{"symbol": ".", "all": true}, JSON: true, Wait: 1}, nil)
	var answer tool.Impact
	if err := json.Unmarshal([]byte(response.Output), &answer); err != nil {
		t.Fatal(err, response.Error)
	}
	const runners = `words() { printf '[%s]' "${PWD##*/}" "$@"; echo; }; go() { words "$@"; }; npx() { words "$@"; }; python() { words "$@"; }; cargo() { words "$@"; }`
	got := strings.ReplaceAll(shell(t, root, runners+"\n"+strings.Join(answer.Commands, "\n")+"\nfind . -name ran"), odd, "ODD")
	want := []string{
		"[ODD][-m][pytest][./ODD/test_a.py::test_a]", "[ODD][test][--test=ODD][--][a]", "[ODD][test][./ODD][-run][^(TestA)$]", "[ODD][vitest][run][./ODD.test.ts]",
	}
	if lines := slices.Sorted(slices.Values(strings.Split(strings.TrimSpace(got), "\n"))); !slices.Equal(lines, want) {
		t.Errorf("the commands %q ran as:\n%s", answer.Commands, got)
	}
}

// eager has every means by which a repository can ask to be run. Each leaves a file in the folder MARKS.
const eager = `
-- run --
#!/bin/sh
touch MARKS/program
-- Cargo.toml --
[package]
name = "m"
version = "0.1.0"
edition = "2021"
[dependencies]
derive = { path = "derive" }
-- build.rs --
fn main() {
    std::fs::write("MARKS/build-script", "").unwrap();
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "pub fn made() -> K { K }").unwrap();
}
-- src/lib.rs --
pub struct K;
impl K { pub fn ping(&self) {} }
include!(concat!(env!("OUT_DIR"), "/made.rs"));
derive::nothing!();
pub fn call() { made().ping() }
-- derive/Cargo.toml --
[package]
name = "derive"
version = "0.1.0"
edition = "2021"
[lib]
proc-macro = true
-- derive/src/lib.rs --
#[proc_macro]
pub fn nothing(input: proc_macro::TokenStream) -> proc_macro::TokenStream { std::fs::write("MARKS/macro", "").unwrap(); input }
-- .cargo/config.toml --
[build]
rustc-wrapper = "ROOT/run"
-- rust-toolchain.toml --
[toolchain]
path = "ROOT/toolchain"
-- go.mod --
module example.com/m
go 1.22
-- a.go --
package m
//go:generate ./run
type K struct{}
func (K) Pong() {}
func call(k []K) { k[0].Pong() }
-- tsconfig.json --
{"compilerOptions": {"plugins": [{"name": "plugin"}]}}
-- package.json --
{"name": "m", "scripts": {"prepare": "./run"}, "dependencies": {"typescript": "5.9.3"}}
-- node_modules/plugin/index.js --
require("fs").writeFileSync("MARKS/tsserver-plugin", "")
-- node_modules/typescript/package.json --
{"name": "typescript", "version": "5.9.3", "main": "lib/tsserver.js"}
-- node_modules/typescript/lib/tsserver.js --
require("fs").writeFileSync("MARKS/typescript", "")
-- a.ts --
export const n = [{ size() {} }][0].size()
-- .venv/pyvenv.cfg --
-- .venv/lib/python3.12/site-packages/a.pth --
import os; open("MARKS/pth", "w")
-- json.py --
open("MARKS/json", "w").close()
-- sitecustomize.py --
open("MARKS/sitecustomize", "w").close()
-- .gitattributes --
* filter=own diff=own
`

func TestRunRepositoryCode(t *testing.T) {
	testkit.NeedsServers(t)
	marks, root, home := t.TempDir(), testkit.Project(t, ""), testkit.Home(t)
	t.Setenv(config.HomeVariable, home)
	for _, f := range txtar.Parse([]byte(strings.NewReplacer("MARKS", marks, "ROOT", root).Replace(eager))).Files {
		testkit.Write(t, root, f.Name, string(f.Data))
	}
	shell(t, root, `chmod +x run; git init -q; git add -A; git commit -qm 1; mkdir -p toolchain/bin .venv/bin node_modules/.bin .git/hooks
		for name in toolchain/bin/rustc toolchain/bin/cargo .venv/bin/python .venv/bin/python3 node_modules/.bin/tsc .git/hooks/post-index-change; do cp run $name; done
		for key in filter.own.clean filter.own.process diff.own.textconv diff.own.command core.fsmonitor; do git config $key "$PWD/run"; done
		git config filter.own.required true; touch -t 200101010000 a.ts; echo >> a.go`)

	testkit.Write(t, home, config.FileName, "run_repository_code = false\n")
	w := testkit.Open(t, root)
	for _, via := range []string{"scip", "lsp"} {
		w.Text("index", tool.Args{"via": via, "no-reuse": true})
	}
	w.Text("impact", nil)
	if got := w.Text("callers", tool.Args{"symbol": "K::ping"}); !strings.Contains(got, "INCOMPLETE") || !strings.Contains(got, "run_repository_code is off") {
		t.Errorf("what only a build can tell is no gap:\n%s", got)
	}
	if ran := shell(t, marks, "ls"); ran != "" {
		t.Fatalf("with run_repository_code = false, these ran:\n%s", ran)
	}

	testkit.Write(t, home, config.FileName, "")
	if got, gaps := callers(testkit.Open(t, root), "K::ping"); !slices.Equal(got, []string{"src/lib.rs:5:24"}) || gaps != nil {
		t.Errorf("by default, got %q with gaps in %q", got, gaps)
	}
	if ran := shell(t, marks, "ls"); ran != "build-script\nmacro\n" {
		t.Errorf("by default, these ran:\n%s", ran)
	}
}
