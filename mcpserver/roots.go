package mcpserver

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// Roots are asked for in two ways. Before revision 2026-07-28 the server sends a request after the
// handshake, and the client says when to ask again. Since then there is no handshake, and a call is
// answered with a question, upon which the client repeats it with the roots attached.

// rootsTimeout bounds the wait for a client that announces roots and then doesn't answer.
const rootsTimeout = 5 * time.Second

const rootsQuestion = "roots"

type rootsAnswer struct {
	ready   chan struct{}
	folders []string
}

// refreshRoots asks a client that shook hands. It must not wait, since the goroutine that calls it
// is the one that reads the answer.
func (s *Server) refreshRoots(ctx context.Context, _ mcp.JSONRPCNotification) {
	client := stdioClientOf(ctx)
	if client == nil {
		return
	}
	answer := &rootsAnswer{ready: make(chan struct{})}
	client.roots.Store(answer)
	client.background.Go(func() {
		if s.wantsRoots(ctx) {
			asking, cancel := context.WithTimeout(ctx, rootsTimeout)
			defer cancel()
			if result, err := s.mcp.RequestRoots(asking, mcp.ListRootsRequest{}); err == nil {
				answer.folders = localFolders(result)
			}
		}
		close(answer.ready)
		if s.options.Connected != nil && ctx.Err() == nil {
			s.options.Connected(client.serving, answer.folders)
		}
	})
}

// noticeModernClient reports a client that has no handshake at its first request, unless its roots
// are needed: those come only with a call.
func (s *Server) noticeModernClient(ctx context.Context, _ any, _ mcp.MCPMethod, _ any) {
	client := stdioClientOf(ctx)
	if client != nil && s.options.Connected != nil && server.IsModernRequest(ctx) && !s.wantsRoots(ctx) {
		client.noticed.Do(func() {
			client.background.Go(func() { s.options.Connected(client.serving, nil) })
		})
	}
}

// rootsFor returns the roots for a call, or else the question with which to answer it.
func (s *Server) rootsFor(ctx context.Context, client *stdioClient, request mcp.CallToolRequest) ([]string, *mcp.CallToolResult) {
	if !s.wantsRoots(ctx) {
		return nil, nil
	}
	if server.IsModernRequest(ctx) {
		if request.Params.RequestState != rootsQuestion {
			return nil, server.NewInputRequestBuilder(rootsQuestion).Roots(rootsQuestion).ToolResult()
		}
		return localFolders(server.RootsResponse(request.Params.InputResponses, rootsQuestion)), nil
	}
	answer := client.roots.Load()
	if answer == nil {
		return nil, nil
	}
	<-answer.ready
	return answer.folders, nil
}

func (s *Server) wantsRoots(ctx context.Context) bool {
	if !s.options.AskRoots {
		return false
	}
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		return info.ClientCapabilities != nil && info.ClientCapabilities.Roots != nil
	}
	session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo)
	return ok && session.GetClientCapabilities().Roots != nil
}

// localFolders keeps the roots that are on this machine. Some clients send a bare path, or a URI
// that they haven't escaped.
func localFolders(result *mcp.ListRootsResult) []string {
	if result == nil {
		return nil
	}
	var folders []string
	for _, root := range result.Roots {
		path, isURI := strings.CutPrefix(root.URI, "file://")
		if unescaped, err := url.PathUnescape(path); isURI && err == nil {
			path = unescaped
		}
		if path = strings.TrimPrefix(path, "localhost"); filepath.IsAbs(path) {
			folders = append(folders, filepath.Clean(path))
		}
	}
	return folders
}
