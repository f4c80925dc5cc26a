// Package worker resolves the pushes that no CI uploads. It runs the repository's
// build, so it is a program apart: a client of the server with one organisation's
// token, and no way to its database or storage.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/publish"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/remote"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/internal/worktree"
)

// ClaimsPath is where a server hands out work.
const ClaimsPath = "/api/v1/claims"

// Worker takes commits from a server, and uploads their bundles.
type Worker struct {
	Server, Token string
	// Prepare, if set, is a shell command to run in each checkout, such as "npm ci".
	Prepare string
	// Idle is the pause when there is no work. With 0, [Worker.Run] returns then.
	Idle time.Duration
	// Timeout bounds the work on one commit.
	Timeout time.Duration
	Logger  *slog.Logger
}

var errRefused = errors.New("set " + publish.TokenVariable + " to a token that may read and upload")

// Run works until ctx ends.
func (w Worker) Run(ctx context.Context) error {
	client, err := publish.NewClient(w.Server, w.Token)
	if err != nil {
		return err
	}
	var failures error
	for ctx.Err() == nil {
		claim, err := w.claim(ctx)
		if claim != nil {
			log := w.Logger.With("repository", claim.Repository, "commit", claim.Commit)
			if err := w.resolve(ctx, client, *claim, log); err != nil {
				log.Error("commit failed", "error", err)
				failures = errors.New("some commits failed")
			}
			continue
		}
		if w.Idle == 0 || errors.Is(err, errRefused) {
			return errors.Join(err, failures)
		}
		if err != nil && ctx.Err() == nil {
			w.Logger.Warn("cannot ask for work", "error", err)
		}
		select {
		case <-time.After(w.Idle):
		case <-ctx.Done():
		}
	}
	return nil
}

// claim returns nil when there is no work.
func (w Worker) claim(ctx context.Context) (*records.Claim, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(w.Server, "/")+ClaimsPath, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(w.Token))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
		claim := new(records.Claim)
		if err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(claim); err != nil {
			return nil, fmt.Errorf("%s did not answer as a Sextant server does: %w", w.Server, err)
		}
		return claim, nil
	case http.StatusNoContent:
		return nil, nil
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("%s answered %s; %w", w.Server, response.Status, errRefused)
	}
	return nil, fmt.Errorf("%s answered %s", w.Server, response.Status)
}

func (w Worker) resolve(ctx context.Context, client *publish.Client, claim records.Claim, log *slog.Logger) (err error) {
	ctx, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	dir, remove, err := toolchain.GuardedTempDir("sextant-worker-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()
	root := filepath.Join(config.Canonical(dir), "source", path.Base(claim.Repository))
	if err := w.checkOut(ctx, claim, root); err != nil {
		return err
	}
	say := func(line string) { log.Info(line) }
	_, err = publish.Step{
		Build:  publish.Build{Root: root, Commit: claim.Commit, Notify: say},
		Output: filepath.Join(dir, "bundle"), Client: client, Protocol: "sextant",
		Repository: claim.Repository, Branch: claim.Branch, Wait: true, Print: say,
	}.Run(ctx)
	return err
}

// checkOut fetches with this machine's own settings and credentials, as CI would.
func (w Worker) checkOut(ctx context.Context, claim records.Claim, root string) error {
	if !remote.IsHash(claim.Commit) {
		return fmt.Errorf("%q is not a commit's hash", claim.Commit)
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	steps := []*exec.Cmd{
		worktree.GitCommand(ctx, root, "init", "--quiet"),
		worktree.GitCommand(ctx, root, "fetch", "--quiet", "--no-tags", "--depth="+strconv.Itoa(remote.MostAncestors+1), "--", claim.Remote, claim.Commit),
		worktree.GitCommand(ctx, root, "checkout", "--quiet", "--detach", "FETCH_HEAD"),
	}
	if w.Prepare != "" {
		steps = append(steps, exec.CommandContext(ctx, "/bin/sh", "-c", w.Prepare))
	}
	for _, step := range steps {
		step.Dir, step.WaitDelay = root, 5*time.Second
		step.Env = append(step.Environ(), "GIT_TERMINAL_PROMPT=0")
		if output, err := step.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", step, err, output[max(0, len(output)-1000):])
		}
	}
	return nil
}
