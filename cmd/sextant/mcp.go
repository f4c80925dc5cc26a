package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/mcpadapter"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/version"
	"github.com/sextant-nav/sextant/mcpserver"
)

// mcpTokenVariable holds the token for --http. A flag would show it to every user of the machine.
const mcpTokenVariable = "SEXTANT_MCP_TOKEN"

func (a *app) mcpCommand() *cobra.Command {
	var address string
	command := &cobra.Command{
		Use: "mcp", Short: "Serve the tools to a coding agent over MCP", GroupID: groupServe,
		Long: `Serve the tools to a coding agent over MCP, on standard input and output.

The project is the one named with -C, else the one that the client has open, else
the one around the working folder. With --http, any address but loopback needs a
token in ` + mcpTokenVariable + `, which clients send as a bearer token.`,
		Example: examples("mcp", "-C ~/shop mcp --http 127.0.0.1:7777"),
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			projects := &projects{dir: a.dir, log: a.stderr}
			defer projects.close()
			options := mcpadapter.Options(version.String())
			options.AskRoots, options.Connected = a.dir == "", projects.prepare
			server := mcpserver.New(mcpadapter.Backend{Do: projects.do, Extra: workspaceParams(a.dir)}, options)
			if command.Flags().Changed("http") {
				return a.serveMCP(command.Context(), server, projects, address)
			}
			return server.ServeStdio(command.Context(), os.Stdin, a.stdout)
		},
	}
	command.Flags().StringVar(&address, "http", "", "serve Streamable HTTP at `ADDR`: HOST:PORT, or a port on loopback")
	return command
}

func (a *app) serveMCP(ctx context.Context, server *mcpserver.Server, projects *projects, address string) error {
	if _, err := a.root(); err != nil {
		return err
	}
	token := os.Getenv(mcpTokenVariable)
	if !strings.Contains(address, ":") {
		address = "127.0.0.1:" + address
	}
	switch err := mcpserver.CheckAddress(address, token); {
	case errors.Is(err, mcpserver.ErrNeedsToken):
		return tool.Usagef("--http %v: set %s, or listen on 127.0.0.1", err, mcpTokenVariable)
	case err != nil:
		return tool.Usagef("--http: %v", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("can't serve MCP: %w", err)
	}
	a.stderr.note("sextant: serving MCP at http://%s%s", listener.Addr(), mcpserver.Path)
	go projects.prepare(ctx, nil)
	return server.Serve(ctx, listener, token)
}
