package program

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// Usage is what a process holds and has spent.
type Usage struct {
	Memory
	// Files counts its own open descriptors, and Threads its threads.
	Files, Threads int
	// Children counts the descendants that are alive.
	Children int
	// CPU includes that of all descendants, dead or alive.
	CPU time.Duration
}

// The fields of /proc/PID/stat, counted from the one after the name.
const (
	statParent  = 1
	statTimes   = 11 // four: user and system, its own and its dead children's
	statThreads = 17
	statPages   = 21

	clockTick = 10 * time.Millisecond
)

// UsageOf reads /proc, and so works only on Linux.
func UsageOf(root int) (Usage, error) {
	files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", root))
	if err != nil {
		return Usage{}, fmt.Errorf("process %d has ended, or this is not Linux: %w", root, err)
	}
	entries, err := os.ReadDir("/proc")
	stats, children := map[int][]int{}, map[int][]int{}
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // it may have just ended
		var fields []int
		for field := range strings.FieldsSeq(string(text[bytes.LastIndexByte(text, ')')+1:])) {
			n, _ := strconv.Atoi(field)
			fields = append(fields, n)
		}
		if len(fields) > statPages {
			stats[pid], children[fields[statParent]] = fields, append(children[fields[statParent]], pid)
		}
	}
	if stats[root] == nil {
		return Usage{}, fmt.Errorf("process %d has ended", root)
	}
	u := Usage{Files: len(files), Threads: stats[root][statThreads]}
	for queue := []int{root}; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		stat := stats[queue[0]]
		for _, ticks := range stat[statTimes : statTimes+4] {
			u.CPU += time.Duration(ticks) * clockTick
		}
		if size := float64(stat[statPages] * os.Getpagesize()); queue[0] == root {
			u.Own = size
		} else {
			u.Descendants, u.Children = u.Descendants+size, u.Children+1
		}
	}
	return u, err
}
