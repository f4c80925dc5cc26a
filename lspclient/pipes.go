package lspclient

import (
	"os"
	"slices"
	"sync"
)

const (
	// backlogLimit is how much may be queued before notifications wait.
	backlogLimit = 4 << 20
	// writeChunk is small enough that a slow reader shows as progress.
	writeChunk = 64 << 10
)

// pipes joins a server's input and output into one stream whose Write never
// blocks: it queues, and a goroutine sends.
//
// A blocking Write could not be cancelled, and could deadlock: replies are
// written by the goroutine that reads, while the server may not read until
// what it writes has been taken. The queue also joins many small requests
// into one system call.
type pipes struct {
	in, out  *os.File
	activity *activity

	mu      sync.Mutex
	queued  sync.Cond
	queue   []byte
	drained chan struct{} // non-nil while someone waits for the queue to be taken
	closed  bool
}

func newPipes(in, out *os.File, a *activity) *pipes {
	p := &pipes{in: in, out: out, activity: a}
	p.queued.L = &p.mu
	go p.send()
	return p
}

func (p *pipes) Read(b []byte) (int, error) {
	n, err := p.out.Read(b)
	p.activity.heard.Store(true)
	return n, err
}

func (p *pipes) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return 0, os.ErrClosed
	}
	p.queue = append(p.queue, b...)
	p.queued.Signal()
	return len(b), nil
}

// Close interrupts a Read or a send that is under way.
func (p *pipes) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.closed = true
		p.queued.Signal()
		_, _ = p.in.Close(), p.out.Close() // closing a pipe loses nothing that we need
	}
	return nil
}

// backlog returns nil if there is room in the queue, else a channel that is
// closed when there is.
func (p *pipes) backlog() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.queue) < backlogLimit {
		return nil
	}
	if p.drained == nil {
		p.drained = make(chan struct{})
	}
	return p.drained
}

func (p *pipes) send() {
	var batch []byte
	for {
		if batch = p.take(batch[:0]); batch == nil {
			return
		}
		p.activity.writing.Store(true)
		for chunk := range slices.Chunk(batch, writeChunk) {
			if _, err := p.in.Write(chunk); err != nil {
				_ = p.Close() // which ends the connection, and so the client
				return
			}
			p.activity.took.Store(true)
		}
		p.activity.writing.Store(false)
	}
}

// take waits for bytes to send and swaps them for spare. It returns nil once closed.
func (p *pipes) take(spare []byte) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.queue) == 0 && !p.closed {
		p.queued.Wait()
	}
	if p.closed {
		return nil
	}
	batch := p.queue
	p.queue = spare
	if p.drained != nil {
		close(p.drained)
		p.drained = nil
	}
	return batch
}
