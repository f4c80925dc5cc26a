package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sextant-nav/sextant/internal/across"
	"github.com/sextant-nav/sextant/internal/daemon"
	"github.com/sextant-nav/sextant/internal/tool"
)

// addOperation adds the command for op, under a group if its name has two words.
func (a *app) addOperation(program *cobra.Command, op *tool.Op) {
	section := groupIndex
	if op.Query {
		section = groupAsk
	}
	first, second, nested := strings.Cut(op.Name, " ")
	if !nested {
		command := a.operationCommand(first, op)
		command.GroupID = section
		program.AddCommand(command)
		return
	}
	parent, _, _ := program.Find([]string{first})
	if parent == program {
		parent = group(first, "")
		parent.GroupID = section
		program.AddCommand(parent)
	}
	parent.AddCommand(a.operationCommand(second, op))
	parent.Short = strings.ToUpper(first[:1]) + first[1:] + " " + subcommands(parent)
}

func (a *app) operationCommand(name string, op *tool.Op) *cobra.Command {
	positional := slices.DeleteFunc(slices.Clone(op.Params), func(p tool.Param) bool { return !p.Positional })
	var server remote
	command := &cobra.Command{
		Use: name, Short: op.Summary, Long: describe(op.Summary, positional), Example: examples(op.Examples...),
		Hidden:            op.Hidden,
		Args:              func(_ *cobra.Command, words []string) error { return checkCount(op, positional, words) },
		ValidArgsFunction: a.completePositional(positional),
		RunE: func(command *cobra.Command, words []string) error {
			args := arguments(op, command.Flags(), words)
			switch crosses, _ := command.Flags().GetBool(across.Argument); { // false where there is no such flag
			case crosses && server.isGiven():
				return tool.Usagef("--workspace asks the repositories on this machine, so it takes no server; give one of these")
			case crosses:
				args[across.Argument] = true
			case op.Name == "pull":
				return a.pull(command.Context(), &server, op, args)
			case server.isGiven():
				return a.askServer(command.Context(), &server, op, args)
			}
			return a.perform(command.Context(), op, args)
		},
	}
	command.Flags().SortFlags = false
	for _, p := range op.AllParams() {
		if p.Hidden {
			continue
		}
		if p.Positional {
			command.Use += " " + placeholder(p)
			continue
		}
		switch flags, help := command.Flags(), paramHelp(p); p.Type {
		case tool.Integer:
			flags.Int(p.Name, 0, help)
		case tool.Boolean:
			flags.BoolP(p.Name, p.Short, false, help)
		case tool.Strings:
			flags.StringArray(p.Name, nil, help)
		default:
			flags.String(p.Name, "", help)
		}
		if len(p.Choices) > 0 || p.Symbol {
			_ = command.RegisterFlagCompletionFunc(p.Name, a.complete(p)) // the flag was just added
		}
	}
	if slices.Contains(across.Operations, op.Name) {
		command.Flags().Bool(across.Argument, false, "also ask the repositories that your settings list as the workspace")
	}
	server.addFlags(command, op)
	return command
}

// checkCount refuses a wrong number of words before a daemon is started for them.
func checkCount(op *tool.Op, positional []tool.Param, words []string) error {
	switch n := len(positional); {
	case len(words) < n && positional[len(words)].Required:
		missing := positional[len(words)]
		return fmt.Errorf("%s needs %s: %s", op.Name, strings.ToUpper(missing.Name), missing.Help)
	case len(words) > 0 && n == 0:
		return fmt.Errorf("%s takes no argument, but got %q", op.Name, words[0])
	case len(words) > n && !positional[n-1].Rest:
		return fmt.Errorf("%q is one argument too many for %s (put quotes around one that has spaces)", words[n], op.Name)
	}
	return nil
}

// arguments collects what was given on the command line. Numbers and booleans stay text, which the
// operation converts as it does for a model.
func arguments(op *tool.Op, flags *pflag.FlagSet, words []string) tool.Args {
	args := tool.Args{}
	for _, p := range op.AllParams() {
		switch {
		case p.Positional && len(words) > 0 && p.Rest:
			args[p.Name] = strings.Join(words, " ")
		case p.Positional && len(words) > 0:
			args[p.Name], words = words[0], words[1:]
		case p.Positional || !flags.Changed(p.Name):
		case p.Type == tool.Strings:
			args[p.Name], _ = flags.GetStringArray(p.Name) // the flag is of this type
		default:
			args[p.Name] = flags.Lookup(p.Name).Value.String()
		}
	}
	return args
}

// perform has the daemon answer, and prints the answer.
func (a *app) perform(ctx context.Context, op *tool.Op, args tool.Args) error {
	root, err := a.root()
	if err != nil {
		return err
	}
	files := fileArguments{dir: a.dir}
	defer files.remove()
	if err := files.resolve(op, args); err != nil {
		return err
	}

	client := daemon.NewClient(root)
	defer client.Close()
	bar := newProgressBar(a.stderr)
	response := answer(ctx, client, root, tool.Request{Op: op.Name, Args: args, JSON: a.json}, bar.update)
	bar.clear()
	return a.show(op, response)
}

// show prints a response, and takes its exit status.
func (a *app) show(op *tool.Op, response tool.Response) error {
	if response.Error != nil {
		return response.Error
	}
	if response.Warning != "" {
		a.stderr.note("sextant: %s", strings.TrimSpace(response.Warning))
	}
	a.exit = response.Exit
	if op.Query && !a.json {
		return a.print(a.stdout.headline(response.Output))
	}
	return a.print(response.Output)
}
