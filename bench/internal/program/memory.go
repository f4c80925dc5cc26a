package program

import (
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// Memory is the peak resident size of a process, and of all its descendants
// together, in bytes.
type Memory struct{ Own, Descendants float64 }

// PeakMemory runs the command and samples ps meanwhile, which takes CPU: a watched run
// compares only with another. The kernel's own high-water mark won't do, since it
// takes in the children's.
func PeakMemory(cmd *exec.Cmd) (Memory, error) {
	var peak Memory
	done, sampled := make(chan struct{}), make(chan error, 1)
	_, err := Watched(cmd, func(pid int) {
		go func() {
			for {
				now, err := MemoryOf(pid)
				peak = Memory{max(peak.Own, now.Own), max(peak.Descendants, now.Descendants)}
				select {
				case <-done:
					sampled <- err
					return
				case <-time.After(25 * time.Millisecond):
				}
			}
		}()
	})
	close(done)
	if err != nil {
		return Memory{}, err
	}
	err = <-sampled
	return peak, err
}

// MemoryOf returns the resident size of a process and its descendants now.
func MemoryOf(root int) (Memory, error) {
	out, err := Output(exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "rss="))
	children, size := map[int][]int{}, map[int]float64{}
	for line := range strings.Lines(string(out)) {
		var pid, parent, kilobytes int
		if _, err := fmt.Sscan(line, &pid, &parent, &kilobytes); err == nil {
			children[parent], size[pid] = append(children[parent], pid), float64(kilobytes)*1024
		}
	}
	memory := Memory{Own: size[root]}
	for queue := children[root]; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		memory.Descendants += size[queue[0]]
	}
	return memory, err
}
