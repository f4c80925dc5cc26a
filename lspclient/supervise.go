package lspclient

import (
	"fmt"
	"sync/atomic"
	"time"
)

const (
	// checksPerTimeout is how often the watchdog looks within Config.Timeout.
	// It counts looks, not time, so a suspended machine doesn't seem a hang.
	checksPerTimeout = 10
	// chatterPatience is how many timeouts a server may talk without settling anything.
	chatterPatience = 10
	// exitGrace is how long to wait for an exit status, or for last words.
	exitGrace = 250 * time.Millisecond
)

// activity is what the watchdog sees of a server.
type activity struct {
	waiting atomic.Int64 // callers who wait on the server
	writing atomic.Bool  // a write to it is under way
	heard   atomic.Bool  // it sent something since the last look
	took    atomic.Bool  // it read something since the last look
	settled atomic.Bool  // it answered a request, or changed state, since the last look
}

// supervise waits for the server to end or hang, cleans up, and closes c.done.
func (c *Client) supervise() {
	reason := c.watch()
	c.process.kill()
	c.end(fmt.Errorf("%w%s", reason, c.process.finish()))
	close(c.done)
}

// watch returns once the server is of no more use.
func (c *Client) watch() error {
	ticker := time.NewTicker(max(c.config.Timeout/checksPerTimeout, time.Millisecond))
	defer ticker.Stop()
	var silent, unsettled int
	for {
		select {
		case <-c.process.exited:
			return fmt.Errorf("%w (%v)", ErrCrashed, c.process.status())
		case <-c.conn.Done():
			select {
			case <-c.process.exited:
				return fmt.Errorf("%w (%v)", ErrCrashed, c.process.status())
			case <-time.After(exitGrace):
			}
			if err := c.conn.Err(); err != nil {
				return fmt.Errorf("%w (it broke the protocol: %v)", ErrCrashed, err)
			}
			return fmt.Errorf("%w (it closed its output)", ErrCrashed)
		case <-ticker.C:
		}

		a := &c.activity
		heard, took, settled := a.heard.Swap(false), a.took.Swap(false), a.settled.Swap(false)
		// Taking input is no sign of life while an answer is due: the pipe takes some by itself.
		expected := a.waiting.Load() > 0 || a.writing.Load() && !took
		silent, unsettled = silent+1, unsettled+1
		if !expected || heard {
			silent = 0
		}
		if !expected || settled {
			unsettled = 0
		}
		if silent > checksPerTimeout {
			return fmt.Errorf("%w (silent for %v)", ErrHung, c.config.Timeout)
		}
		if unsettled > checksPerTimeout*chatterPatience {
			return fmt.Errorf("%w (no answer for %v)", ErrHung, c.config.Timeout*chatterPatience)
		}
	}
}
