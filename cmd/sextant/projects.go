package main

import (
	"cmp"
	"context"
	"os"
	"sync"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/daemon"
	"github.com/sextant-nav/sextant/internal/tool"
)

// claudeProjectVariable names the project to programs that Claude Code starts, in no particular folder.
const claudeProjectVariable = "CLAUDE_PROJECT_DIR"

// projects passes an MCP server's requests to the daemon of the project that its client means, which
// changes when the user opens another folder.
type projects struct {
	dir string // -C
	log terminal

	mu      sync.Mutex
	clients map[string]*daemon.Client // by root
}

func (p *projects) do(ctx context.Context, folders []string, request tool.Request, progress func(tool.Progress)) tool.Response {
	root, err := projectRoot(chooseFolder(cmp.Or(p.dir, os.Getenv(claudeProjectVariable)), folders))
	if err != nil {
		return tool.Failure(err)
	}
	return answer(ctx, p.client(root), root, request, func(news tool.Progress) {
		if news.Notice != "" {
			p.log.note("sextant: %s", news.Notice)
		}
		progress(news)
	})
}

// prepare sets indexing going, so that less is left to do at the first question. Any request does
// that, and status changes nothing else.
func (p *projects) prepare(ctx context.Context, folders []string) {
	response := p.do(ctx, folders, tool.Request{Op: "status"}, func(tool.Progress) {})
	if response.Error != nil && ctx.Err() == nil {
		p.log.note("sextant: %v", response.Error)
	}
}

func (p *projects) client(root string) *daemon.Client {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.clients == nil {
		p.clients = map[string]*daemon.Client{}
	}
	if p.clients[root] == nil {
		p.clients[root] = daemon.NewClient(root)
	}
	return p.clients[root]
}

func (p *projects) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, client := range p.clients {
		client.Close()
	}
}

// chooseFolder picks one of a client's folders: the nearest that holds the working folder, else the
// first. It passes over those that can't be a project, and returns dir if that leaves none.
func chooseFolder(dir string, folders []string) string {
	working, _ := os.Getwd() // without one, no folder holds it
	working = config.Canonical(working)
	var first, nearest string
	for _, folder := range folders {
		if _, err := projectRoot(folder); err != nil {
			continue
		}
		folder = config.Canonical(folder)
		if config.IsUnder(working, folder) && len(folder) > len(nearest) {
			nearest = folder
		}
		first = cmp.Or(first, folder)
	}
	return cmp.Or(nearest, first, dir)
}
