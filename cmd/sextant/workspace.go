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
	var others projects
	defer others.close()
	var mu sync.Mutex
	report := func(p tool.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if progress != nil {
			progress(p)
		}
	}
	group, err := across.Workspace(root, func(ctx context.Context, there string, request tool.Request) tool.Response {
		if there == config.Canonical(root) {
			return client.Do(ctx, request, report)
		}
		return others.client(there).Do(ctx, request, report)
	})
	if err != nil {
		return tool.Failure(err)
	}
	return group.Do(ctx, request)
}

// workspaceParams returns the argument that MCP tools gain if the user has a workspace.
// Others are spared its tokens.
func workspaceParams(dir string) []tool.Param {
	root, _ := config.FindRoot(dir) // the list is the user's, whatever the root
	if settings, err := config.Load(root); err != nil || len(settings.Workspace) == 0 {
		return nil
	}
	return []tool.Param{{Name: across.Argument, Type: tool.Boolean, Help: "ask all the user's repositories"}}
}
