// Package team is the shared server without its HTTP: it takes uploads, builds an
// index for each commit, and answers from those.
//
// An upload is acknowledged once it is stored and its job is queued. The job stores
// a new index whole, and only then does one transaction move the branches to it. So
// all that counts is in the database and the bucket: a replica's own folder holds
// only copies, and it can die at any moment.
package team

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/remote"
	"github.com/sextant-nav/sextant/internal/team/storage"
)

// Options are a server's settings. Start from [Defaults]. Sizes are in bytes.
type Options struct {
	// Dir is the server's folder. Postgres and Storage, if set, are the addresses
	// of a database and a bucket to use in place of those in it.
	Dir, Postgres, Storage string

	// MaxUpload bounds an upload, and MaxExpanded what it or a fetched commit expands to.
	MaxUpload, MaxExpanded int64
	// CacheMemory and CacheDisk bound the indexes that are open, and those kept at hand.
	CacheMemory, CacheDisk int64

	// Jobs is how many jobs run at once, each within JobMemory and JobTimeout.
	Jobs       int
	JobMemory  int64
	JobTimeout time.Duration
	// Lease is how long a job waits for a replica that has died, and Grace how long
	// one that is told to stop goes on with its work.
	Lease, Grace time.Duration

	// Poll is how often each remote is asked for its branches; 0 means once.
	Poll    time.Duration
	Remotes remote.Policy
	// Unconfined has source parsed even where the parser cannot be confined.
	Unconfined bool

	// Retention is how long commits are kept that no branch needs; 0 keeps all.
	// BlobGrace is how much longer their files are.
	Retention, BlobGrace time.Duration

	Embeddings config.Embeddings
	Logger     *slog.Logger
}

// Defaults returns the usual settings.
func Defaults() Options {
	return Options{
		MaxUpload: bundle.MaxSize, MaxExpanded: 2 << 30, CacheMemory: 1 << 30, CacheDisk: 20 << 30,
		Jobs: 2, JobMemory: 8 << 30, JobTimeout: 30 * time.Minute, Lease: 30 * time.Second, Grace: 20 * time.Second,
		Poll: 5 * time.Minute, Retention: 30 * 24 * time.Hour, BlobGrace: 24 * time.Hour, Logger: slog.Default(),
	}
}

// Server is one replica. It is safe for concurrent use.
type Server struct {
	// DB serves what needs no rule beyond the database's own.
	DB      *records.DB
	Metrics *Metrics

	options Options
	lock    *flock.Flock
	bucket  *storage.Bucket
	shelf   *storage.Shelf
	queue   *records.Queue
	digests *digests
	rankers *rankers
	scratch string
	// checks and queries bound how many of each run at once.
	checks, queries *Slots

	// registered wakes the poller.
	registered chan struct{}
	stop       context.CancelFunc
	chores     sync.WaitGroup
}

// Open starts a server. The program must have called assemble.ServeIfChild.
func Open(ctx context.Context, o Options) (_ *Server, err error) {
	if o.Dir, err = filepath.Abs(o.Dir); err != nil {
		return nil, err
	}
	o.Dir = config.Canonical(o.Dir)
	const patience, busy = 20 * time.Second, "the server is too busy"
	s := &Server{
		options: o, scratch: filepath.Join(o.Dir, "scratch"), digests: newDigests(o.CacheMemory / 4),
		rankers: newRankers(o.Embeddings, filepath.Join(o.Dir, "vectors")),
		checks:  NewSlots(2, patience, busy), queries: NewSlots(4*runtime.GOMAXPROCS(0), patience, busy), registered: make(chan struct{}, 1),
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.Close())
		}
	}()
	if err := s.takeFolder(); err != nil {
		return nil, err
	}
	if s.DB, err = records.Open(ctx, o.Dir, o.Postgres); err != nil {
		return nil, err
	}
	if s.bucket, err = storage.OpenBucket(ctx, o.Dir, o.Storage); err != nil {
		return nil, err
	}
	if err := s.bucket.Ping(ctx); err != nil {
		return nil, fmt.Errorf("opening the storage: %w", err)
	}
	s.shelf = storage.NewShelf(s.bucket, filepath.Join(s.scratch, "shelf"), o.CacheMemory, o.CacheDisk)
	s.Metrics = newMetrics(s)
	if o.Jobs > 0 {
		s.queue, err = s.DB.StartQueue(records.QueueOptions{
			Work: s.work, Workers: o.Jobs, Timeout: o.JobTimeout, Lease: o.Lease, Grace: o.Grace, Logger: slog.New(warningsOnly{o.Logger.Handler()}),
		})
		if err != nil {
			return nil, fmt.Errorf("starting the queue: %w", err)
		}
	}
	s.startChores()
	return s, nil
}

// takeFolder locks the server's folder, and clears what the last process left in it.
func (s *Server) takeFolder() error {
	if err := os.MkdirAll(s.options.Dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.options.Dir, "serve.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("another server is using %s; give each replica a folder of its own", s.options.Dir)
	}
	s.lock = lock
	return errors.Join(os.RemoveAll(s.scratch), os.MkdirAll(filepath.Join(s.scratch, "shelf"), 0o700))
}

// warningsOnly keeps the queue's chatter out of the log.
type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

// Options returns the server's settings.
func (s *Server) Options() Options { return s.options }

// Ready reports whether the database and the bucket answer.
func (s *Server) Ready(ctx context.Context) error {
	return errors.Join(s.DB.Ping(ctx), s.bucket.Ping(ctx))
}

// Close waits for the jobs under way, within the grace, and releases everything.
func (s *Server) Close() (err error) {
	if s.stop != nil {
		s.stop()
		s.chores.Wait()
	}
	if s.queue != nil {
		err = s.queue.Stop()
	}
	s.rankers.close()
	if s.shelf != nil {
		s.shelf.Close()
	}
	if s.bucket != nil {
		err = errors.Join(err, s.bucket.Close())
	}
	if s.DB != nil {
		err = errors.Join(err, s.DB.Close())
	}
	if s.lock != nil {
		err = errors.Join(err, os.RemoveAll(s.scratch), s.lock.Unlock())
	}
	return err
}
