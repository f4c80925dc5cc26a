package daemon

import (
	"sync"
	"time"

	"github.com/sextant-nav/sextant/internal/tool"
)

// forward runs work, and meanwhile calls deliver on this goroutine with its progress, or with nil
// at each heartbeat. Work never waits for deliver, so a slow client slows no indexing: it gets every
// notice, but of counts that pile up only the last.
func forward(work func(progress func(tool.Progress)), deliver func(*tool.Progress)) {
	var (
		mu    sync.Mutex
		queue []tool.Progress
		over  bool
	)
	news, done := make(chan struct{}, 1), make(chan struct{})
	go func() {
		defer close(done)
		work(func(p tool.Progress) {
			mu.Lock()
			defer mu.Unlock()
			if over {
				return
			}
			if n := len(queue) - 1; n >= 0 && p.Notice == "" && queue[n].Notice == "" {
				queue = queue[:n]
			}
			queue = append(queue, p)
			select {
			case news <- struct{}{}:
			default:
			}
		})
	}()

	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for finished := false; !finished; {
		select {
		case <-ticker.C:
			deliver(nil)
		case <-news:
		case <-done:
			finished = true
		}
		mu.Lock()
		batch := queue
		queue, over = nil, finished
		mu.Unlock()
		for i := range batch {
			deliver(&batch[i])
		}
	}
}
