package main

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/viewer"
)

func (a *app) vizCommand() *cobra.Command {
	var port int
	var noOpen bool
	command := &cobra.Command{
		Use: "viz [SYMBOL]", Short: "Explore the code in a browser", GroupID: groupServe,
		Long: `Explore the code in a browser: callers and callees beside their source, packages,
services, a request's flow, and the impact of your changes.

It prints the page's address, which holds a key, and serves on loopback until Ctrl-C.`,
		Example:           examples("viz", "viz Store.Get", "viz --port 7700 --no-open"),
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completePositional([]tool.Param{{Name: "symbol", Symbol: true}}),
		RunE: func(command *cobra.Command, words []string) error {
			if port < 0 || port > math.MaxUint16 {
				return tool.Usagef("--port must be from 1 to %d, not %d", math.MaxUint16, port)
			}
			return a.serveViewer(command.Context(), append(words, "")[0], port, !noOpen)
		},
	}
	command.Flags().IntVar(&port, "port", 0, "serve on this port of 127.0.0.1 (default: any that is free)")
	command.Flags().BoolVar(&noOpen, "no-open", false, "only print the address")
	return command
}

func (a *app) serveViewer(ctx context.Context, symbol string, port int, opens bool) error {
	root, err := a.root()
	if err != nil {
		return err
	}
	projects := &projects{dir: root, log: a.stderr}
	defer projects.close()
	local, err := viewer.Listen(ctx, port, func(ctx context.Context, request tool.Request) tool.Response {
		return projects.do(ctx, nil, request, func(tool.Progress) {})
	})
	if err != nil {
		return fmt.Errorf("can't serve the viewer (%w); pass another --port, or none", err)
	}
	address := local.URL(symbol)
	if err := a.report(map[string]string{"url": address}, address); err != nil {
		return err
	}
	a.stderr.note("sextant: serving the viewer until Ctrl-C")
	if opens {
		if remove, err := viewer.Launch(address); err != nil {
			a.stderr.note("sextant: no browser was started (%v); open the address yourself", err)
		} else {
			defer remove()
		}
	}
	go projects.prepare(ctx, nil)
	return local.Serve(ctx)
}
