package daemon_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// processes returns the command lines, by ID, of all that the user's commands
// started, however indirectly: no other process has the user's home.
func (u user) processes() map[int]string {
	found := map[int]string{}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		env, _ := os.ReadFile(dir + "/environ")
		if strings.Contains("\x00"+string(env), "\x00SEXTANT_HOME="+u.home+"\x00") {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			line, _ := os.ReadFile(dir + "/cmdline")
			found[pid] = strings.ReplaceAll(string(line), "\x00", " ")
		}
	}
	return found
}

// await reports whether ok came true in the time that the slowest machine needs.
func await(ok func() bool) bool {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if ok() {
			return true
		}
	}
	return false
}

// kill waits for a process of the user's with that in its command line, and kills it.
func (u user) kill(part string) {
	u.Helper()
	if !await(func() bool {
		for pid, line := range u.processes() {
			if strings.Contains(line, part) && syscall.Kill(pid, syscall.SIGKILL) == nil {
				return true
			}
		}
		return false
	}) {
		u.Errorf("no %q ran", part)
	}
}

func (u user) wantNoProcess() {
	u.Helper()
	if !await(func() bool { return len(u.processes()) == 0 }) {
		u.Errorf("left running: %v", u.processes())
	}
}

func TestKills(t *testing.T) {
	program := buildProgram(t)
	subjects := []subject{goLamp, rustLamp}

	t.Run("among sixteen clients", func(t *testing.T) {
		u := newUser(t, program)
		// Between them, these bound how many callers have been added.
		var begun, added atomic.Int64
		var calm atomic.Bool
		var clients sync.WaitGroup
		for i := range 16 {
			s := subjects[i%len(subjects)]
			clients.Go(func() {
				for !calm.Load() && !t.Failed() {
					least := int(added.Load())
					a := u.callers(s)
					got, possible := a.direct(), callerFiles(s, int(begun.Load()))
					if slices.ContainsFunc(got, func(path string) bool { return !slices.Contains(possible, path) }) {
						t.Errorf("a false caller: %+v", a)
					}
					if a.Complete && (len(got) <= least || !slices.Equal(got, callerFiles(s, len(got)-1))) {
						t.Errorf("called complete after %d additions: %+v", least, a)
					}
					if !a.Complete && len(a.Gaps) == 0 {
						t.Errorf("incomplete for no reason: %+v", a)
					}
					time.Sleep(100 * time.Millisecond) // leaves the servers some of a small machine
				}
				u.wantComplete(s, int(added.Load()))
			})
		}
		for _, victim := range []string{" daemon ", "/gopls ", "/rust-analyzer ", " daemon ", "/gopls "} {
			n := int(begun.Add(1)) - 1
			for _, s := range subjects {
				u.addCaller(s, n)
			}
			added.Add(1)
			u.kill(victim)
		}
		calm.Store(true)
		clients.Wait()
		u.run(nil, "verify")
		u.run(nil, "stop")
		u.wantNoProcess()
	})

	t.Run("of each server in turn, and then of the daemon", func(t *testing.T) {
		u := newUser(t, program)
		u.run(nil, "index", "--via", "lsp")
		for n, victim := range []string{"/rust-analyzer ", "/gopls "} {
			u.kill(victim)
			for _, s := range subjects {
				u.addCaller(s, n)
				u.wantComplete(s, n+1)
			}
		}
		u.kill(" daemon ")
		u.wantNoProcess()
	})
}
