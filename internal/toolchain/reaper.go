package toolchain

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const shell = "/bin/sh"

// enlistScript tells the reaper of a new process group, then becomes the
// program, so that the process ID and exit status are the program's own.
const enlistScript = `echo $$ >&3; exec "$0" "$@" 3>&-`

// reaperScript collects process groups until its input ends, then kills them.
// At each line it forgets those that are gone, whose IDs could be used again.
const reaperScript = `trap '' HUP INT TERM
groups=
while read -r new; do
	alive=
	for g in $groups $new; do kill -s 0 -- "-$g" && alive="$alive $g"; done
	groups=$alive
done
for g in $groups; do kill -s KILL -- "-$g"; done`

// pruneEvery is far shorter than the time in which process IDs wrap around.
const pruneEvery = 2 * time.Second

// A reaper ends this process's children when this process ends, even by
// SIGKILL. It is a shell that reads a pipe whose writing end only we hold for
// long, so the kernel itself tells it of our death.
//
// Linux's parent-death signal would not do: it misses grandchildren such as
// tsserver and cargo, fires when the starting thread ends, and macOS lacks it.
type reaper struct {
	mu      sync.Mutex
	r, w    *os.File // we keep r open, so that enlisting can't raise SIGPIPE
	running bool
}

var processReaper reaper

// lifeline returns the pipe on which a child enlists, starting the reaper if
// there is none.
func (p *reaper) lifeline() (*os.File, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running {
		return p.w, nil
	}
	if p.w == nil {
		var err error
		if p.r, p.w, err = os.Pipe(); err != nil {
			return nil, fmt.Errorf("watching child processes: %w", err)
		}
	}
	cmd := exec.Command(shell, "-c", reaperScript)
	cmd.Stdin = p.r
	cmd.Dir = "/"
	cmd.Env = []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("watching child processes: %w", err)
	}
	p.running = true
	go p.attend(cmd, p.w)
	return p.w, nil
}

// attend has the reaper prune its list until it ends.
func (p *reaper) attend(cmd *exec.Cmd, w *os.File) {
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	ticker := time.NewTicker(pruneEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_, _ = w.WriteString("\n") // can't fail: both ends are ours
		case <-ended:
			p.mu.Lock()
			defer p.mu.Unlock()
			p.running = false
			return
		}
	}
}
