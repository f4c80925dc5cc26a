package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/tool"
)

// group returns a command that only holds others.
func group(name, summary string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: summary,
		Args:                       rejectUnknownCommand,
		SuggestionsMinimumDistance: 2,
		RunE:                       func(command *cobra.Command, _ []string) error { return command.Help() },
	}
}

func rejectUnknownCommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		if command.HasParent() {
			return fmt.Errorf("%s needs one of %s", command.Name(), subcommands(command))
		}
		return nil
	}
	if near := command.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("there is no command %q (did you mean %s?)", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("there is no command %q", args[0])
}

func subcommands(command *cobra.Command) string {
	var names []string
	for _, sub := range command.Commands() {
		names = append(names, sub.Name())
	}
	return strings.Join(names, ", ")
}

// examples formats command lines, given without the program's name, for the help.
func examples(lines ...string) string {
	if len(lines) == 0 {
		return ""
	}
	return "  sextant " + strings.Join(lines, "\n  sextant ")
}

// placeholder is how the usage line shows a positional argument.
func placeholder(p tool.Param) string {
	name := strings.ToUpper(p.Name)
	if p.Rest {
		name += "..."
	}
	if !p.Required {
		name = "[" + name + "]"
	}
	return name
}

func paramHelp(p tool.Param) string {
	if len(p.Choices) == 0 {
		return p.Help
	}
	return p.Help + " (" + strings.Join(p.Choices, ", ") + ")"
}

// describe returns the long help of a command: its summary, then what each positional argument is.
func describe(summary string, positional []tool.Param) string {
	if len(positional) == 0 {
		return summary
	}
	text := summary + "\n\nArguments:"
	for _, p := range positional {
		text += fmt.Sprintf("\n  %-8s %s", strings.ToUpper(p.Name), paramHelp(p))
	}
	return text
}
