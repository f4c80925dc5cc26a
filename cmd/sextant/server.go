package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/publish"
	"github.com/sextant-nav/sextant/internal/tool"
)

// serverVariable holds the team server's address, where no flag gives it.
const serverVariable = "SEXTANT_SERVER"

// thisRepository, as the value of --repo, stands for the name that the checkout uploads under.
const thisRepository = "."

// remote is the flags that send a command to a team server.
type remote struct {
	server, repo, ref string
	org               bool
}

func (r *remote) addFlags(command *cobra.Command, op *tool.Op) {
	flags := command.Flags()
	switch {
	case op.Name == "pull":
		flags.StringVar(&r.server, "server", "", "without --from, the team server's `URL` (also "+serverVariable+", or your settings)")
		flags.StringVar(&r.repo, "repo", "", "this repository's `NAME` on the server (default: from its git remote)")
		flags.StringVar(&r.ref, "ref", "", "a `BRANCH` or commit (default: the nearest uploaded ancestor)")
	case (op.Query || op.Name == "status") && !op.Local && !op.Hidden:
		flags.StringVar(&r.server, "server", "", "ask the team server at this `URL`, with the token in "+publish.TokenVariable)
		flags.BoolVar(&r.org, "org", false, "ask all repositories of the server in "+serverVariable+" or your settings")
		flags.StringVar(&r.repo, "repo", "", "ask that server about the repository of this `NAME` alone (. for this one)")
		flags.StringVar(&r.ref, "ref", "", "ask that server at this `BRANCH` or commit")
	}
}

func (r *remote) isGiven() bool { return *r != remote{} }

// client returns nil if nothing names a server. A repository's own settings cannot,
// since the server gets the user's token.
func (a *app) client(r *remote) (*publish.Client, error) {
	address := cmp.Or(r.server, os.Getenv(serverVariable))
	if address == "" {
		root, err := config.FindRoot(a.dir)
		if err != nil {
			return nil, tool.Usagef("%v", err)
		}
		settings, err := config.Load(root)
		if err != nil {
			return nil, tool.Usagef("%v", err)
		}
		address = settings.Server
	}
	if address == "" && r.isGiven() {
		return nil, tool.Usagef("no team server is named; pass --server URL, or set %s, or server in your own settings", serverVariable)
	} else if address == "" {
		return nil, nil
	}
	client, err := publish.NewClient(address, os.Getenv(publish.TokenVariable))
	if err != nil {
		return nil, tool.Usagef("%v", err)
	}
	client.Notify = func(line string) { a.stderr.note("sextant: %s", line) }
	return client, nil
}

// repositoryName returns the name under which the checkout is uploaded.
func (a *app) repositoryName(ctx context.Context) (string, error) {
	root, err := a.root()
	if err != nil {
		return "", err
	}
	if name := publish.FindOrigin(ctx, root, os.Getenv).Repository; name != "" {
		return name, nil
	}
	return "", tool.Usagef("this checkout has no git remote to name it by; pass --repo NAME")
}

// askServer has the team server answer a query.
func (a *app) askServer(ctx context.Context, r *remote, op *tool.Op, args tool.Args) error {
	client, err := a.client(r)
	if err != nil {
		return err
	}
	for _, p := range op.Params {
		if p.File && args[p.Name] != nil {
			return tool.Usagef("--%s names a file here, which the server cannot read; ask without the server", p.Name)
		}
	}
	if r.org && r.repo != "" {
		return tool.Usagef("--org asks all repositories, and --repo one; for one's part of the whole answer, pass --org --in NAME")
	}
	if r.repo == thisRepository {
		if r.repo, err = a.repositoryName(ctx); err != nil {
			return err
		}
	}
	for name, value := range map[string]string{"repo": r.repo, "ref": r.ref} {
		if value != "" {
			args[name] = value
		}
	}
	return a.show(op, client.Query(ctx, tool.Request{Op: op.Name, Args: args, JSON: a.json}))
}

// pull gets a bundle from the team server if there is one and no other source is named.
func (a *app) pull(ctx context.Context, r *remote, op *tool.Op, args tool.Args) error {
	if args["from"] != nil {
		if r.isGiven() {
			return tool.Usagef("pull takes --from, or a server; give one of these")
		}
		return a.perform(ctx, op, args)
	}
	root, err := a.root()
	if err != nil {
		return err
	}
	client, err := a.client(r)
	if err != nil {
		return err
	}
	if client == nil {
		return tool.Usagef("pull needs --from, with the file or URL of a bundle that scip-index made, or a team server: --server URL")
	}
	if r.repo == "" || r.repo == thisRepository {
		if r.repo, err = a.repositoryName(ctx); err != nil {
			return err
		}
	}
	var commits []string
	if r.ref == "" {
		commits = publish.History(ctx, root)
	}
	pulled, isMissing, err := client.Pull(ctx, r.repo, r.ref, commits)
	if isMissing && len(commits) > 0 {
		// A shallow clone has few ancestors, and any commit is a better start than none.
		if pulled, _, err = client.Pull(ctx, r.repo, "", nil); err == nil {
			a.stderr.note("sextant: no ancestor of this checkout has an upload; starting from the latest, of commit %.12s", pulled.Commit)
		}
	}
	if err != nil {
		return fmt.Errorf("can't pull %s: %w", r.repo, err)
	}
	defer func() { _ = os.Remove(pulled.File) }() // the system clears its temporary files
	args["from"] = []string{pulled.File}
	return a.perform(ctx, op, args)
}
