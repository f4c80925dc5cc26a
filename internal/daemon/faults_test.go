package daemon_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
)

// shakesHands answers a server's first request, and reads on.
const shakesHands = `read -r header
reply='{"jsonrpc":"2.0","id":1,"result":{"capabilities":{}}}'
printf 'Content-Length: %d\r\n\r\n%s' ${#reply} "$reply"
`

// wantGap checks that an answer vouches for nothing, lists what may be a call, and says why.
func (u user) wantGap(a answer, says ...string) {
	u.Helper()
	if a.Complete || len(a.direct()) > 0 || len(a.Sites) == 0 || len(a.Gaps) == 0 {
		u.Fatalf("got %+v, want only matches by name, and a gap", a)
	}
	for _, part := range says {
		if !strings.Contains(a.Gaps[0].Reason, part) {
			u.Errorf("the gap %q doesn't say %q", a.Gaps[0].Reason, part)
		}
	}
}

func TestFaultyServerLeavesAnHonestGap(t *testing.T) {
	program := buildProgram(t)
	for name, c := range map[string]struct {
		script, settings string
		says             []string
	}{
		"crashes at once": {"echo bad luck >&2; exit 7", "", []string{"gopls crashed", "exit status 7", "bad luck", "sextant doctor"}},
		"crashes later":   {shakesHands + "grep -q textDocument/definition; kill -9 $$", "", []string{"gopls crashed", "killed"}},
		"hangs":           {shakesHands + "sleep 600", "server_timeout = 1\n", []string{"gopls hung", "server_timeout"}},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, program)
			server := filepath.Join(t.TempDir(), "gopls")
			script := "#!/bin/sh\ncase $1 in *version) echo v0.23.0; exit;; esac\n" + c.script
			if err := os.WriteFile(server, []byte(script), 0o755); err != nil {
				t.Fatal(err)
			}
			programs := fmt.Sprintf("programs.gopls = %q\nprograms.scip-go = %q\n", server, server+".absent")
			testkit.Write(t, u.home, "sextant.toml", c.settings+programs)
			u.wantGap(u.callers(goLamp), c.says...)
			if name == "crashes later" { // once is enough, and a real server is slow to start
				u.wantComplete(rustLamp, 0)
			}
			testkit.Write(t, u.home, "sextant.toml", "")
			u.wantComplete(goLamp, 0)
		})
	}

	t.Run("is missing", func(t *testing.T) {
		u := newUser(t, program)
		testkit.Write(t, u.home, "sextant.toml", `programs.rust-analyzer = "absent"`)
		u.wantGap(u.callers(rustLamp), "rust-analyzer", "absent", "setting")
		u.wantComplete(goLamp, 0)
	})

	t.Run("lacks its toolchain until a client brings it", func(t *testing.T) {
		u := newUser(t, program)
		u.wantGap(u.callers(goLamp, "PATH="+t.TempDir(), "SEXTANT_ONLY_PATH=1"), "go", "PATH")
		u.wantComplete(goLamp, 0)
	})

	t.Run("may not be installed", func(t *testing.T) {
		u := newUser(t, program)
		bin := t.TempDir()
		goProgram, err := exec.LookPath("go")
		if err := errors.Join(err, os.Symlink(goProgram, filepath.Join(bin, "go")), os.Remove(filepath.Join(u.home, "tools"))); err != nil {
			t.Fatal(err)
		}
		env := []string{"PATH=" + bin, "SEXTANT_ONLY_PATH=1", "SEXTANT_NO_INSTALL=0"}
		u.run(env, "status") // starts a daemon that may install
		u.wantGap(u.callers(goLamp, append(env, "SEXTANT_NO_INSTALL=1")...), "gopls", "SEXTANT_NO_INSTALL=1", "sextant setup")
	})
}
