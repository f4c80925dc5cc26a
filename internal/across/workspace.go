package across

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/tool"
)

// Argument is the flag, and the argument of an MCP tool, that asks for the workspace.
const Argument = "workspace"

// mostIndexing bounds the repositories of a workspace that are asked at once. The
// first question makes each index itself, and much of that is waiting for a server.
const mostIndexing = 16

// Workspace returns the repository at root with those that the user's settings list.
// Each is named for its folder, and for as many above that as tell it from the others.
func Workspace(root string, ask func(ctx context.Context, root string, request tool.Request) tool.Response) (Group, error) {
	roots, err := config.Workspace(root)
	if err != nil {
		return Group{}, tool.Usagef("%v", err)
	}
	// The folder that holds the repositories is none itself, and would give all that they hold again.
	if _, err := os.Lstat(filepath.Join(roots[0], ".git")); err != nil &&
		slices.ContainsFunc(roots[1:], func(other string) bool { return pathname.Within(other, roots[0]) }) {
		roots = roots[1:]
	}
	g := Group{Parallel: mostIndexing}
	for _, root := range roots {
		name := filepath.Base(root)
		for above := filepath.Dir(root); above != filepath.Dir(above); above = filepath.Dir(above) {
			if !slices.ContainsFunc(roots, func(other string) bool { return other != root && strings.HasSuffix(other, "/"+name) }) {
				break
			}
			name = filepath.Base(above) + "/" + name
		}
		g.Repositories = append(g.Repositories, Repository{Name: name, Ask: func(ctx context.Context, request tool.Request) tool.Response {
			return ask(ctx, root, request)
		}})
	}
	return g, nil
}
