package main

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"github.com/sextant-nav/sextant/internal/across"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/daemon"
	"github.com/sextant-nav/sextant/internal/tool"
)

// answer has the client of the repository at root answer a request or, if that asks
// for the workspace, the daemons of all its repositories.
func answer(ctx context.Context, client *daemon.Client, root string, request tool.Request, progress func(tool.Progress)) tool.Response {
	crosses := fmt.Sprint(request.Args[across.Argument]) == "true"
	request.Args = maps.Clone(request.Args)
	if delete(request.Args, across.Argument); !crosses {
		return client.Do(ctx, request, progress)
	}
	var mu sync.Mutex
	report := func(p tool.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if progress != nil {
			progress(p)
		}
	}
	return across.Do(ctx, root, request, func(ctx context.Context, there string, request tool.Request) tool.Response {
		if there == config.Canonical(root) {
			return client.Do(ctx, request, report)
		}
		other := daemon.NewClient(there)
		defer other.Close()
		return other.Do(ctx, request, report)
	})
}
