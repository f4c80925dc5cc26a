package lspclient

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// process is a server's process group and its three streams.
type process struct {
	cmd    *exec.Cmd
	pipes  *pipes
	exited chan struct{}

	stderr     *os.File
	stderrTail tail
	stderrDone chan struct{}

	killOnce sync.Once
}

// startProcess makes the pipes itself. With those of os/exec, Wait would either
// close them under the reader, or wait for every grandchild that inherited them.
func startProcess(cmd *exec.Cmd, a *activity) (_ *process, err error) {
	var ours, theirs [3]*os.File
	defer func() {
		for i := range 3 {
			_ = theirs[i].Close() // closing nil is harmless
			if err != nil {
				_ = ours[i].Close()
			}
		}
	}()
	if theirs[0], ours[0], err = os.Pipe(); err != nil {
		return nil, err
	}
	for i := 1; i < 3; i++ {
		if ours[i], theirs[i], err = os.Pipe(); err != nil {
			return nil, err
		}
	}
	p := &process{cmd: cmd, exited: make(chan struct{}), stderr: ours[2], stderrDone: make(chan struct{})}
	log := io.Writer(&p.stderrTail)
	if cmd.Stderr != nil {
		log = io.MultiWriter(log, cmd.Stderr)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = !cmd.SysProcAttr.Setsid
	cmd.SysProcAttr.Pgid = 0
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p.pipes = newPipes(ours[0], ours[1], a)
	go func() {
		defer close(p.stderrDone)
		if _, err := io.Copy(log, p.stderr); err != nil {
			// The caller's log failed. The server must not block on a full pipe for that.
			_, _ = io.Copy(&p.stderrTail, p.stderr)
		}
	}()
	go func() {
		_ = cmd.Wait() // status reports it
		close(p.exited)
	}()
	return p, nil
}

// status is valid once p.exited is closed.
func (p *process) status() string { return p.cmd.ProcessState.String() }

// kill ends the whole group. It acts once: later, the ID could be another's.
func (p *process) kill() {
	p.killOnce.Do(func() {
		_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // fails only if all are gone
	})
}

// finish releases a killed process's streams and returns its last words, as a
// suffix for an error.
func (p *process) finish() string {
	for _, event := range []chan struct{}{p.exited, p.stderrDone} {
		select {
		case <-event:
		case <-time.After(exitGrace):
		}
	}
	_ = p.pipes.Close()
	_ = p.stderr.Close()
	if words := p.stderrTail.String(); words != "" {
		return ": " + words
	}
	return ""
}

// tail keeps the last bytes written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
	cut  bool
}

const tailSize = 600

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if extra := len(t.data) - tailSize; extra > 0 {
		t.data, t.cut = append(t.data[:0], t.data[extra:]...), true
	}
	return len(p), nil
}

// String returns what is kept, on one line.
func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	line := strings.Join(strings.Fields(strings.ToValidUTF8(string(t.data), "")), " ")
	if t.cut {
		return "…" + line
	}
	return line
}
