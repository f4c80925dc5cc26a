package team

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/sextant-nav/sextant/internal/team/assemble"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/remote"
	"github.com/sextant-nav/sextant/internal/team/storage"
)

// work does one attempt at a job.
func (s *Server) work(ctx context.Context, job records.Job) *records.Failure {
	start := time.Now()
	log := s.options.Logger.With("job", job.ID, "kind", job.Kind, "repository", job.Repository, "subject", job.Subject, "attempt", job.Attempts)
	log.Info("job started")
	repo, err := s.DB.RepositoryByID(ctx, job.Repo)
	if err == nil && job.Kind == records.Fetch {
		err = s.follow(ctx, repo, job.Subject)
	} else if err == nil {
		err = s.build(ctx, repo, job.Subject)
	}
	var failure *records.Failure
	outcome := "done"
	// What is not found was deleted meanwhile.
	if err != nil && !errors.Is(err, records.ErrNotFound) {
		if refusal, ok := errors.AsType[*assemble.Error](err); ok {
			failure = &records.Failure{Reason: refusal.Reason, Final: true}
		} else {
			failure = &records.Failure{Reason: s.Shown(err).Message}
		}
		outcome, log = "failed", log.With("reason", failure.Reason)
	}
	log.Info("job "+outcome, "seconds", time.Since(start).Seconds())
	s.Metrics.jobs.WithLabelValues(job.Kind, outcome).Observe(time.Since(start).Seconds())
	return failure
}

// build makes a commit's index from all its uploads and, where those lack it, its source.
func (s *Server) build(ctx context.Context, repo records.Repository, hash string) error {
	commit, uploads, err := s.DB.StartBuild(ctx, repo.ID, hash)
	if err != nil || commit.Built == commit.Generation && commit.Level != records.LevelOutline {
		return err
	}
	dir, err := os.MkdirTemp(s.scratch, "build-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // what is left goes at the next start
	o := s.options
	order := assemble.Order{Dir: dir, Commit: hash, MaxExpanded: o.MaxExpanded, Memory: o.JobMemory, Unconfined: o.Unconfined}
	for _, u := range uploads {
		file := filepath.Join(dir, u.ID.String())
		if err := s.bucket.Get(ctx, u.Key, file); errors.Is(err, storage.ErrLost) {
			const reason = "an upload is missing from storage; send it again"
			return errors.Join(&assemble.Error{Reason: reason}, s.DB.NoteLost(ctx, u.ID, reason))
		} else if err != nil {
			return err
		}
		order.Uploads = append(order.Uploads, assemble.Upload{ID: u.ID, Kind: u.Kind, Root: u.Root, Indexer: u.Indexer, File: file})
	}

	// Without its source, a SCIP index is served in outline while the job tries again.
	var noSource error
	hasSCIP := slices.ContainsFunc(order.Uploads, func(u assemble.Upload) bool { return u.Kind == records.SCIP })
	if repo.Remote != "" && (hasSCIP || len(order.Uploads) == 0) {
		source := filepath.Join(dir, "source", path.Base(repo.Name))
		if noSource = s.export(ctx, repo, commit, source, hasSCIP); noSource == nil {
			order.Source = source
		} else if !hasSCIP || commit.Level == records.LevelExact || commit.Built == commit.Generation {
			return noSource
		}
	}
	if len(order.Uploads) == 0 && order.Source == "" {
		return &assemble.Error{Reason: "the commit has no usable upload, and the repository no remote; upload it again"}
	}
	outcome, err := assemble.Run(ctx, order)
	if refusal, ok := errors.AsType[*assemble.Error](err); ok {
		return errors.Join(err, s.DB.SetAside(ctx, repo.ID, commit, refusal.Reason))
	} else if err != nil {
		return err
	}
	if err := s.publish(ctx, repo, commit, order, outcome); err != nil {
		return err
	}
	return noSource
}

func (s *Server) publish(ctx context.Context, repo records.Repository, commit records.Commit, order assemble.Order, outcome records.Outcome) error {
	outcome.Key = newKey("indexes", repo.Org)
	for key, name := range map[string]string{outcome.Key: assemble.ArchiveFile, outcome.BundleKey(): assemble.BundleFile} {
		file, err := order.Open(name)
		if err != nil {
			return err
		}
		if err := errors.Join(s.put(ctx, key, file), file.Close()); err != nil {
			return err
		}
	}
	return s.DB.Publish(ctx, repo.ID, commit, outcome)
}

// export writes a commit's source to a folder. A SCIP upload says nothing of its
// commit's history or branch, so with place set those are asked of the remote too.
func (s *Server) export(ctx context.Context, repo records.Repository, commit records.Commit, dir string, place bool) error {
	if !s.options.Unconfined && !assemble.CanConfine() {
		return &assemble.Error{Reason: assemble.ErrUnconfined.Error()}
	}
	r, err := s.remote(ctx, repo)
	if err != nil {
		return err
	}
	if err := r.Export(ctx, commit.Hash, dir); errors.Is(err, remote.ErrTooLarge) {
		return &assemble.Error{Reason: err.Error()}
	} else if err != nil || !place {
		return unreachable(err)
	}
	history, err := r.History(ctx, commit.Hash)
	if err != nil {
		return unreachable(err)
	}
	if err := s.DB.NoteHistory(ctx, repo.ID, commitOf(history)); err != nil {
		return err
	}
	if err := s.follow(ctx, repo, ""); !errors.Is(err, records.ErrOvertaken) {
		return err
	}
	return nil
}
