package daemon

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/tool"
)

func TestManyClientsStartOneDaemon(t *testing.T) {
	for name, home := range map[string]string{"short": "", "long": strings.Repeat("a long folder/", 20)} {
		t.Run(name, func(t *testing.T) {
			s := newSiteIn(t, filepath.Join(t.TempDir(), home))
			pids := make([]int, 16)
			var wg sync.WaitGroup
			for i := range pids {
				wg.Go(func() { pids[i] = s.pid() })
			}
			wg.Wait()
			if got := slices.Compact(pids); len(got) != 1 || got[0] != s.daemonPID() {
				t.Errorf("answered by %v, while the daemon is %d", got, s.daemonPID())
			}
			for _, path := range []string{s.dir, s.path(socketName)} {
				if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
					t.Errorf("%s is open to others: %v, %v", path, info, err)
				}
			}
		})
	}
}

func TestProgressAndOutputArriveWhole(t *testing.T) {
	for _, noDaemon := range []string{"0", "1"} {
		s := newSite(t)
		t.Setenv(NoDaemonVariable, noDaemon)
		var got []tool.Progress
		response := s.client.Do(t.Context(), tool.Request{Op: "export"}, func(p tool.Progress) { got = append(got, p) })
		if response.Output != strings.Repeat("\xff\n", 1<<20) || response.Exit != 1 {
			t.Errorf("got %d bytes, status %d, error %v", len(response.Output), response.Exit, response.Error)
		}
		got = slices.DeleteFunc(got, func(p tool.Progress) bool { return p.Notice == "" && p.Done < 1000 })
		if want := []tool.Progress{{Notice: "opened"}, {Stage: "counting", Done: 1000}, {Notice: "counted"}}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestRequestSurvivesTheDaemon(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		s := newSite(t)
		result := s.hold(t.Context())
		first := s.daemonPID()
		s.signal(first, signal)
		s.eventually("another daemon runs", func() bool { return !slices.Contains([]int{0, first}, s.daemonPID()) })
		s.touch("go-on")
		if got := <-result; got.Output != strconv.Itoa(s.daemonPID()) {
			t.Errorf("after %v: got %+v", signal, got)
		}
	}
}

func TestDaemonThatKeepsDyingIsReported(t *testing.T) {
	s := newSite(t)
	s.wantFailure(s.do("crash"), logName)
}

func TestLeavingCancelsTheRequest(t *testing.T) {
	s := newSite(t)
	first := s.pid()
	ctx, cancel := context.WithCancel(t.Context())
	result := s.hold(ctx)
	cancel()
	s.wantFailure(<-result, "canceled")
	s.eventually("the daemon cancels", func() bool { return !isGone(filepath.Join(s.root, "cancelled")) })
	if s.pid() != first {
		t.Error("the daemon ended too")
	}
}

func TestIndexThatWontOpenIsTriedAgain(t *testing.T) {
	s := newSite(t)
	s.touch("refuse")
	s.wantFailure(s.do("pid"), "newer format")
	s.eventually("the daemon ends", func() bool { return s.daemonPID() == 0 })
	s.check(os.Remove(filepath.Join(s.root, "refuse")))
	s.pid()
}

func TestEnvironmentReplacesTheDaemonOnlyWhenItMatters(t *testing.T) {
	empty, withGo := t.TempDir(), t.TempDir()
	s := newSite(t)
	s.check(os.WriteFile(filepath.Join(withGo, "go"), nil, 0o700))
	t.Setenv("GOFLAGS", "-tags=a")
	for variable, replaces := range map[string]bool{
		"PATH=":     false,
		"GOFLAGS=":  false,
		"TERM=dumb": false,
		"PATH=" + empty + ":" + os.Getenv("PATH"):  false,
		"PATH=" + withGo + ":" + os.Getenv("PATH"): true,
		"GOFLAGS=-tags=b":                          true,
		"SEXTANT_NO_INSTALL=1":                     true,
	} {
		if got := s.pid() != s.pid(variable); got != replaces {
			t.Errorf("%s: replaced is %v", variable, got)
		}
	}

	t.Setenv(config.NoInstallVariable, "1")
	strict := s.pid()
	t.Setenv(config.NoInstallVariable, "")
	lenient := s.pid()
	if strict == lenient {
		t.Error("a daemon that may not install served a client that may")
	}

	held := s.hold(t.Context())
	if s.pid("GOFLAGS=-tags=b") != lenient {
		t.Error("another's request was interrupted for a variable")
	}
	s.check(os.WriteFile(filepath.Join(s.root, config.FileName), []byte("exclude = []"), 0o600))
	if s.pid() == lenient {
		t.Error("changed settings were ignored")
	}
	s.touch("go-on")
	if got := <-held; got.Output != strconv.Itoa(s.pid()) {
		t.Errorf("the interrupted request got %+v", got)
	}
}

func TestOutdatedDaemonMakesWay(t *testing.T) {
	s := newSite(t)
	s.hold(t.Context())
	answers := func(age int64) bool {
		conn, err := s.dial()
		s.check(err)
		other := build{ID: "other", Modified: currentBuild().Modified - age}
		_, _, err = exchange(t.Context(), conn, call{Request: tool.Request{Op: "pid"}, Build: other, MayReplace: true}, nil)
		return err == nil
	}
	if !answers(1) {
		t.Error("a busy daemon made way for an older build")
	}
	if answers(-1) {
		t.Error("a daemon served a newer build")
	}
	s.touch("go-on")
}

func TestAnswersWithoutADaemon(t *testing.T) {
	for name, c := range map[string]struct {
		prepare   func(s site)
		temporary bool
	}{
		"told to":          {func(s site) { s.Setenv(NoDaemonVariable, "1") }, false},
		"none starts":      {func(s site) { s.Setenv("DAEMON_CANT_RUN", "1") }, false},
		"no socket":        {func(s site) { s.check(os.MkdirAll(s.path(socketName+"/x"), 0o700)) }, false},
		"beside a daemon":  {func(s site) { s.pid(); s.Setenv(NoDaemonVariable, "1") }, true},
		"unwritable store": {func(s site) { s.touch("read-only") }, true},
		"unwritable home":  {func(s site) { s.touch("file"); s.Setenv(config.HomeVariable, s.root+"/file/home") }, true},
		"beside a client": {func(s site) {
			lock, err := s.claim()
			s.check(err)
			s.Cleanup(func() { s.check(lock.Close()) })
			usual := lockPatience
			lockPatience /= 100
			s.Cleanup(func() { lockPatience = usual })
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			c.prepare(s)
			if s.pid() != os.Getpid() {
				t.Error("a daemon answered")
			}
			dir := s.do("dir").Output
			s.client.Close()
			if temporary := dir != s.path(storeName); temporary != c.temporary || isGone(dir) != c.temporary {
				t.Errorf("the store is %s, and deleted is %v", dir, isGone(dir))
			}
		})
	}
}

func TestACallPastTheLimitIsDropped(t *testing.T) {
	s := newSite(t)
	pid := s.pid()
	conn, err := s.dial()
	s.check(err)
	defer func() { _ = conn.Close() }()
	// The daemon may close the connection before all is written or read.
	_ = writeLine(conn, call{Request: tool.Request{Op: "pid", Env: []string{strings.Repeat("x", MaxCallSize)}}})
	if reply, _ := io.ReadAll(conn); strings.Contains(string(reply), "response") {
		t.Errorf("it was answered: %s", reply)
	}
	if s.pid() != pid {
		t.Error("the daemon ended")
	}
}
