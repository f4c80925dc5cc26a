package team

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/remote"
	"github.com/sextant-nav/sextant/internal/tool"
)

var (
	organisationName = regexp.MustCompile(`^[\pL\pN][\pL\pN._-]{0,99}$`)
	// A repository's name is never a path on the server, but answers print it.
	repositoryName = regexp.MustCompile(`^[\pL\pN._~@+:=%-]+(/[\pL\pN._~@+:=%-]+)*$`)
)

const longestName = 255

func checkRepositoryName(name string) error {
	if len(name) > longestName || !repositoryName.MatchString(name) || slices.ContainsFunc(strings.Split(name, "/"), func(s string) bool { return s == "." || s == ".." }) {
		return tool.Usagef("%.300q is no name for a repository; give one such as github.com/acme/shop", name)
	}
	return nil
}

// CreateToken makes a token and, if it is new, its organisation. The secret cannot be had again.
func CreateToken(ctx context.Context, db *records.DB, organisation, name string, scopes []string) (t records.Token, secret string, err error) {
	known := []string{records.ScopeRead, records.ScopeUpload, records.ScopeAdmin}
	switch {
	case !organisationName.MatchString(organisation):
		return t, "", tool.Usagef("%q is no name for an organisation; use letters, digits, dots and dashes", organisation)
	case len(name) > longestName:
		return t, "", tool.Usagef("a token's name may have %d bytes", longestName)
	case len(scopes) == 0 || slices.ContainsFunc(scopes, func(scope string) bool { return !slices.Contains(known, scope) }):
		return t, "", tool.Usagef("a token needs one or more of the scopes %s", strings.Join(known, ", "))
	}
	return db.CreateToken(ctx, organisation, name, slices.DeleteFunc(known, func(scope string) bool { return !slices.Contains(scopes, scope) }))
}

// Authenticate returns the token that has a secret.
func (s *Server) Authenticate(ctx context.Context, secret string) (records.Token, error) {
	t, err := s.DB.Authenticate(ctx, secret)
	if errors.Is(err, records.ErrNotFound) {
		err = Refusef(CodeUnauthorized, "the token is missing, wrong or revoked; send a valid one as Authorization: Bearer TOKEN")
	}
	return t, err
}

// CreateWebhook makes a webhook with a secret, or with a new one if none is given.
func (s *Server) CreateWebhook(ctx context.Context, org records.ID, secret string) (records.Webhook, error) {
	const shortest = 16
	if secret = cmp.Or(secret, rand.Text()); len(secret) < shortest || len(secret) > longestName {
		return records.Webhook{}, tool.Usagef("a secret must have %d to %d bytes; leave it out to have one made", shortest, longestName)
	}
	return s.DB.CreateWebhook(ctx, org, secret)
}

// Repository returns the repository of an organisation that has a name or ID, or
// the only one whose name ends so. Hosts ignore a name's case, so a clone's may differ from CI's.
func (s *Server) Repository(ctx context.Context, org records.ID, name string) (records.Repository, error) {
	r, err := s.DB.Repository(ctx, org, name)
	if !errors.Is(err, records.ErrNotFound) {
		return r, err
	}
	all, err := s.DB.Repositories(ctx, org)
	if err != nil {
		return r, err
	}
	refusal := Refusef(CodeNotFound, "your organisation has no repository %.300q", name)
	matches := slices.DeleteFunc(slices.Clone(all), func(r records.Repository) bool {
		return !strings.HasSuffix(strings.ToLower("/"+r.Name), strings.ToLower("/"+name))
	})
	if len(matches) == 1 {
		return matches[0], nil
	} else if len(matches) > 1 {
		refusal, all = Refusef(tool.CodeUsage, "several repositories have a name that ends in %q", name), matches
	}
	const mostCandidates = 20
	for _, r := range all[:min(len(all), mostCandidates)] {
		refusal.Candidates = append(refusal.Candidates, r.Name)
	}
	return r, refusal
}

// Register creates a repository, or replaces its remote, credential and default branch.
func (s *Server) Register(ctx context.Context, r records.Repository) (records.Repository, error) {
	if err := checkRepositoryName(r.Name); err != nil {
		return r, err
	}
	if r.DefaultBranch != "" && !remote.IsBranch(r.DefaultBranch) {
		return r, tool.Usagef("%.300q is no name for a branch", r.DefaultBranch)
	}
	if r.Remote != "" {
		if err := s.options.Remotes.Check(r.Remote); err != nil {
			return r, tool.Usagef("%v", err)
		}
	}
	r, err := s.DB.Register(ctx, r)
	select {
	case s.registered <- struct{}{}:
	default:
	}
	return r, err
}
