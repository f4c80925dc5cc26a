package main

import (
	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/tool"
)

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
	if len(p.Choices) > 0 {
		return cobra.FixedCompletions(p.Choices, cobra.ShellCompDirectiveNoFileComp)
	}
	return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
}
