package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/daemon"
	"github.com/sextant-nav/sextant/internal/tool"
)

const completionTimeout = 2 * time.Second

func (a *app) completePositional(positional []tool.Param) cobra.CompletionFunc {
	return func(command *cobra.Command, words []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(words) >= len(positional) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.complete(positional[len(words)])(command, words, prefix)
	}
}

// complete offers the values of one argument, and leaves it to the shell to offer files for the rest.
func (a *app) complete(p tool.Param) cobra.CompletionFunc {
	switch {
	case len(p.Choices) > 0:
		return cobra.FixedCompletions(p.Choices, cobra.ShellCompDirectiveNoFileComp)
	case p.Symbol:
		return a.completeSymbol
	}
	return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
}

// completeSymbol offers names from the index. If there are none, the shell offers files, with which
// a symbol can be named too.
func (a *app) completeSymbol(command *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	root, err := a.root()
	if err != nil || strings.Contains(prefix, "/") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	// Pressing Tab is no reason to install servers and run a repository's build for the first time.
	if !isIndexed(root) {
		return nil, cobra.ShellCompDirectiveDefault
	}
	ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
	defer cancel()
	client := daemon.NewClient(root)
	defer client.Close()
	response := client.Do(ctx, tool.Request{Op: "names", Args: tool.Args{"prefix": prefix}}, nil)
	return strings.Fields(response.Output), cobra.ShellCompDirectiveDefault
}
