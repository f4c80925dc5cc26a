package team

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/internal/publish"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/remote"
	"github.com/sextant-nav/sextant/internal/team/webhook"
	"github.com/sextant-nav/sextant/internal/tool"
)

// Receipt says what became of a webhook's event. One that is ignored is no error,
// since a host turns off a webhook that keeps failing.
type Receipt struct {
	Jobs    []records.ID `json:"jobs,omitempty"`
	Ignored string       `json:"ignored,omitempty"`
}

func wrongSignature() error {
	return Refusef(CodeUnauthorized, "the signature is missing or wrong; give the host this webhook's secret")
}

// Webhook returns a webhook. One that does not exist looks like one whose secret is not known.
func (s *Server) Webhook(ctx context.Context, id records.ID) (records.Webhook, error) {
	hook, err := s.DB.Webhook(ctx, id)
	if errors.Is(err, records.ErrNotFound) {
		err = wrongSignature()
	}
	return hook, err
}

// Receive verifies an event, and queues a fetch if it tells of a push to a registered repository.
func (s *Server) Receive(ctx context.Context, hook records.Webhook, header http.Header, body io.Reader) (Receipt, error) {
	event, err := io.ReadAll(body)
	if err != nil {
		return Receipt{}, err
	}
	if !webhook.Verify(header, event, hook.Secret, time.Now()) {
		return Receipt{}, wrongSignature()
	}
	push, err := webhook.Parse(header, event)
	if errors.Is(err, webhook.ErrNoPush) || err == nil && !remote.IsBranch(push.Branch) {
		return Receipt{Ignored: webhook.ErrNoPush.Error()}, nil
	} else if err != nil {
		return Receipt{}, tool.Usagef("%v", err)
	}
	all, err := s.DB.Repositories(ctx, hook.Org)
	if err != nil {
		return Receipt{}, err
	}
	var pushed []records.ID
	for _, r := range all {
		if r.Remote != "" && slices.ContainsFunc(push.Addresses, func(address string) bool {
			name := publish.RepositoryName(address)
			return strings.EqualFold(name, r.Name) || strings.EqualFold(name, publish.RepositoryName(r.Remote))
		}) {
			pushed = append(pushed, r.ID)
		}
	}
	if pushed == nil {
		return Receipt{Ignored: "no repository is registered with that remote"}, nil
	}
	jobs, err := s.DB.Deliver(ctx, hook.ID, push.Delivery, pushed, push.Branch)
	if jobs == nil {
		return Receipt{Ignored: "it was delivered before"}, err
	}
	return Receipt{Jobs: jobs}, err
}

func (s *Server) remote(ctx context.Context, repo records.Repository) (*remote.Remote, error) {
	r, err := s.options.Remotes.Open(ctx, remote.Source{Address: repo.Remote, Credential: repo.Credential, Scratch: s.scratch, MaxSize: s.options.MaxExpanded})
	return r, unreachable(err)
}

// unreachable lets a tenant read what went wrong with its own remote.
func unreachable(err error) error {
	if err == nil {
		return nil
	}
	return Refusef(CodeUnavailable, "cannot read the remote: %v", err)
}

func commitOf(h remote.History) records.Commit {
	return records.Commit{Hash: h.Commit, Made: records.Time{Time: h.Time}, Ancestors: h.Ancestors}
}

// follow asks the remote where a branch is, or the default branch, and records that.
func (s *Server) follow(ctx context.Context, repo records.Repository, branch string) error {
	if repo.Remote == "" {
		return nil
	}
	r, err := s.remote(ctx, repo)
	if err != nil {
		return err
	}
	if branch = cmp.Or(branch, repo.DefaultBranch); branch == "" {
		listed, err := r.Branches(ctx)
		if branch = listed.Default; branch == "" {
			return unreachable(err)
		}
	}
	before, err := s.DB.Tip(ctx, repo.ID, branch)
	if err != nil {
		return err
	}
	listed, err := r.Branches(ctx)
	var history remote.History
	if tip := listed.Tips[branch]; err == nil && tip != "" {
		history, err = r.History(ctx, tip)
	}
	if err != nil {
		return unreachable(err)
	}
	return s.DB.NoteTip(ctx, repo.ID, branch, before, commitOf(history))
}

// poll compares a remote's branches with those known.
func (s *Server) poll(ctx context.Context, repo records.Repository) error {
	limited, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	r, err := s.remote(limited, repo)
	if err != nil {
		return s.DB.NoteTrouble(ctx, repo.ID, err.Error())
	}
	listed, err := r.Branches(limited)
	if err != nil {
		return s.DB.NoteTrouble(ctx, repo.ID, unreachable(err).Error())
	}
	return s.DB.NotePoll(ctx, repo.ID, listed.Default, listed.Tips)
}
