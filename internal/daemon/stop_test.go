package daemon

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func (s site) wantStop(wasRunning bool) {
	s.Helper()
	if got, err := Stop(s.Context(), s.root); got != wasRunning || err != nil || s.daemonPID() != 0 {
		s.Errorf("Stop returned %v, %v, and left process %d", got, err, s.daemonPID())
	}
}

func TestStop(t *testing.T) {
	s := newSite(t)
	s.wantStop(false)
	if !isGone(s.dir) {
		t.Error("Stop made a state folder")
	}

	held := s.hold(t.Context())
	s.wantStop(true)
	s.wantFailure(<-held, "stopped")
	s.wantStop(false)

	s.signal(s.pid(), syscall.SIGSTOP)
	s.wantStop(true)
}

func TestClean(t *testing.T) {
	s := newSite(t)
	s.check(Clean(t.Context(), s.root))
	first := s.pid()
	s.check(Clean(t.Context(), s.root))
	if left, _ := os.ReadDir(filepath.Dir(s.dir)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	if s.pid() == first {
		t.Error("the daemon survived")
	}
}

func TestDaemonEndsByItself(t *testing.T) {
	for name, provoke := range map[string]func(s site){
		"worktree gone": func(s site) {
			s.check(os.RemoveAll(s.root))
			s.eventually("the index is deleted", func() bool { return isGone(s.dir) })
		},
		"state gone":  func(s site) { s.check(os.RemoveAll(s.dir)) },
		"socket gone": func(s site) { s.check(os.Remove(s.path(socketName))) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			pid := s.pid()
			provoke(s)
			s.eventually("the daemon ends", func() bool { return syscall.Kill(pid, 0) != nil })
		})
	}
}

func TestIdleDaemonFinishesItsWorkAndEnds(t *testing.T) {
	s := newSite(t)
	t.Setenv(IdleVariable, "10ms")
	s.touch("busy")
	pid := s.pid()
	time.Sleep(2 * heartbeat)
	if s.daemonPID() != pid {
		t.Error("it ended while indexing")
	}
	s.check(os.Remove(filepath.Join(s.root, "busy")))
	s.eventually("the daemon ends", func() bool { return s.daemonPID() == 0 })
}

func TestSweepDeletesOnlyOrphans(t *testing.T) {
	s := newSite(t)
	t.Setenv("TMPDIR", t.TempDir())
	claim := func(dir, root string, held bool) string {
		lock, err := state{dir: dir, root: root}.claim()
		s.check(err)
		if t.Cleanup(func() { _ = lock.Close() }); !held {
			s.check(lock.Close())
		}
		return dir
	}
	parent, missing := filepath.Dir(s.dir), filepath.Join(s.root, "missing")
	temporary := filepath.Join(os.TempDir(), temporaryPrefix)
	deleted := map[string]bool{
		claim(parent+"/orphan", missing, false):          true,
		claim(parent+"/a"+trashInfix+"1", s.root, false): true,
		claim(parent+"/in-use", missing, true):           false,
		claim(parent+"/alive", s.root, false):            false,
		claim(temporary+"killed", s.root, false):         true,
		claim(temporary+"in-use", s.root, true):          false,
	}
	sweepBeside(s.state)
	sweepTemporary()
	for dir, want := range deleted {
		if isGone(dir) != want {
			t.Errorf("%s: deleted is %v", dir, !want)
		}
	}
}

func TestAClientWithoutADaemonSweeps(t *testing.T) {
	s := newSite(t)
	t.Setenv(NoDaemonVariable, "1")
	orphan := state{dir: filepath.Join(filepath.Dir(s.dir), "orphan"), root: filepath.Join(s.root, "missing")}
	lock, err := orphan.claim()
	s.check(err)
	s.check(lock.Close())
	if s.pid(); !isGone(orphan.dir) {
		t.Error("the index of a worktree that has gone is left")
	}
}
