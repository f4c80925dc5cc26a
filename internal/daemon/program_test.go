package daemon_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
)

// The tests of package daemon_test drive the real program, with real language servers.

// In each language, Lamp's method has one caller, and a namesake has another.
const twoLanguages = `
-- go.mod --
module example.com/room

go 1.21
-- lamp.go --
package room

type Lamp struct{}

func (Lamp) Run() {}

type Fan struct{}

func (Fan) Run() {}
-- first.go --
package room

func first() { Lamp{}.Run() }
-- other.go --
package room

func other() { Fan{}.Run() }
-- Cargo.toml --
[package]
name = "room"
version = "0.1.0"
edition = "2021"

[lib]
path = "lib.rs"
-- lib.rs --
pub struct Lamp;
impl Lamp { pub fn start(&self) {} }
pub struct Fan;
impl Fan { pub fn start(&self) {} }
pub fn other() { Fan.start() }

mod first;
mod more000;
mod more001;
mod more002;
mod more003;
mod more004;
-- first.rs --
pub fn first() { crate::Lamp.start() }
`

// A subject is one language's half of twoLanguages.
type subject struct {
	symbol, extension string
	// caller is the format of a file that holds one more caller, given its number.
	caller string
}

var (
	goLamp   = subject{"Lamp.Run", ".go", "package room\n\nfunc caller%d() { Lamp{}.Run() }\n"}
	rustLamp = subject{"Lamp::start", ".rs", "pub fn caller%d() { crate::Lamp.start() }\n"}
)

// A user has a copy of twoLanguages and a home, and runs the program.
type user struct {
	*testing.T
	program, root, home string
}

func buildProgram(t *testing.T) string {
	testkit.NeedsServers(t)
	program := filepath.Join(t.TempDir(), "sextant")
	if out, err := exec.Command("go", "build", "-ldflags=-w", "-o", program, "github.com/sextant-nav/sextant/cmd/sextant").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return program
}

func newUser(t *testing.T, program string) user {
	u := user{t, program, testkit.Project(t, twoLanguages), testkit.Home(t)}
	t.Cleanup(func() { u.run(nil, "stop") })
	return u
}

// run returns the program's output, and fails the test unless its status is zero.
func (u user) run(env []string, args ...string) (stdout []byte, stderr string) {
	u.Helper()
	var log bytes.Buffer
	cmd := exec.CommandContext(context.Background(), u.program, append([]string{"-C", u.root}, args...)...)
	cmd.Env = slices.Concat(os.Environ(), []string{"SEXTANT_HOME=" + u.home, "SEXTANT_NO_DAEMON="}, env)
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		u.Errorf("sextant %s: %v\n%s%s", strings.Join(args, " "), err, out, &log)
	}
	return out, log.String()
}

type answer struct {
	Sites    []struct{ Path, Kind string }
	Complete bool
	Gaps     []struct{ Path, Reason string }
}

func (u user) callers(s subject, env ...string) (a answer) {
	u.Helper()
	out, _ := u.run(env, "callers", s.symbol, "--json", "--all")
	if err := json.Unmarshal(out, &a); err != nil {
		u.Errorf("%v: %s", err, out)
	}
	return a
}

// direct returns the files of the calls that the answer vouches for, sorted.
func (a answer) direct() []string {
	var paths []string
	for _, site := range a.Sites {
		if site.Kind != "name" {
			paths = append(paths, site.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

func callerFile(s subject, n int) string { return fmt.Sprintf("more%03d%s", n, s.extension) }

// callerFiles lists the files that call s once more callers have been added.
func callerFiles(s subject, more int) []string {
	paths := []string{"first" + s.extension}
	for n := range more {
		paths = append(paths, callerFile(s, n))
	}
	return paths
}

// addCaller makes the file appear whole.
func (u user) addCaller(s subject, n int) {
	draft := filepath.Join(u.root, "draft")
	if err := os.WriteFile(draft, fmt.Appendf(nil, s.caller, n), 0o644); err != nil {
		u.Error(err)
	}
	if err := os.Rename(draft, filepath.Join(u.root, callerFile(s, n))); err != nil {
		u.Error(err)
	}
}

func (u user) wantComplete(s subject, more int, env ...string) {
	u.Helper()
	if a := u.callers(s, env...); !a.Complete || !slices.Equal(a.direct(), callerFiles(s, more)) {
		u.Errorf("callers %s: got %+v, want all of %v", s.symbol, a, callerFiles(s, more))
	}
}
