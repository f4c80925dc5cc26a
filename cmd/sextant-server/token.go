package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sextant-nav/sextant/internal/team"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/tool"
)

type tokenOptions struct {
	dir, postgres     string
	org, name, revoke string
	scopes            []string
	list              bool
}

func tokenCommand() *cobra.Command {
	o := new(tokenOptions)
	command := &cobra.Command{
		Use: "token", Short: "Print a new token, or list or revoke tokens; the server may be running", Args: cobra.NoArgs,
		Example: "  sextant-server token --data /var/lib/sextant --org acme --scope read,upload",
		RunE:    func(command *cobra.Command, _ []string) error { return o.run(command.Context()) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.dir, "data", "", "the server's folder, `DIR`")
	flags.StringVar(&o.postgres, "database", "", "PostgreSQL's `URL`, in place of the folder's database")
	flags.StringVar(&o.org, "org", "", "the organisation's `NAME`; its first token creates it")
	flags.StringSliceVar(&o.scopes, "scope", []string{records.ScopeRead}, "any of read, upload and admin")
	flags.StringVar(&o.name, "name", "", "what the token is for")
	flags.BoolVar(&o.list, "list", false, "list the organisation's tokens")
	flags.StringVar(&o.revoke, "revoke", "", "revoke the token with this `ID`")
	_ = command.MarkFlagRequired("org") // it exists
	command.MarkFlagsOneRequired("data", "database")
	command.MarkFlagsMutuallyExclusive("list", "revoke", "scope")
	return command
}

func (o *tokenOptions) run(ctx context.Context) (err error) {
	db, err := records.Open(ctx, o.dir, o.postgres)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if !o.list && o.revoke == "" {
		_, secret, err := team.CreateToken(ctx, db, o.org, o.name, o.scopes)
		if err == nil {
			fmt.Println(secret)
		}
		return err
	}
	org, err := db.Organisation(ctx, o.org)
	if errors.Is(err, records.ErrNotFound) {
		return tool.Usagef("there is no organisation %q", o.org)
	} else if err != nil {
		return err
	}
	if o.revoke != "" {
		if err = db.RevokeToken(ctx, org, records.ParseID(o.revoke)); errors.Is(err, records.ErrNotFound) {
			return tool.Usagef("%s has no token with that ID; --list shows them", o.org)
		}
		return err
	}
	tokens, err := db.Tokens(ctx, org)
	for _, t := range tokens {
		state := "valid"
		if !t.Revoked.IsZero() {
			state = "revoked"
		}
		fmt.Printf("%d\t%s\t%s\t%s\t%q\n", t.ID, t.Created.Format(time.DateOnly), strings.Join(t.Scopes, ","), state, t.Name)
	}
	return err
}
