package ingest

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel runs work on each item, on all cores.
func inParallel[T any](items []T, work func(T)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		wg.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
				work(items[i])
			}
		})
	}
	wg.Wait()
}
