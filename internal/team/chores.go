package team

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sextant-nav/sextant/internal/team/records"
)

// startChores starts what every replica does by the clock. Each chore is safe to
// do on several at once, so none needs to lead.
func (s *Server) startChores() {
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	every := func(name string, period time.Duration, wake <-chan struct{}, chore func(context.Context) error) {
		s.chores.Go(func() {
			for ticks := time.Tick(period); ; {
				if err := chore(ctx); err != nil && ctx.Err() == nil {
					s.options.Logger.Error("chore failed", "chore", name, "error", err)
				}
				select {
				case <-ticks:
				case <-wake:
				case <-ctx.Done():
					return
				}
			}
		})
	}
	// within shortens a period to a setting that is shorter still.
	within := func(period, setting time.Duration) time.Duration {
		if setting > 0 {
			return min(period, setting)
		}
		return period
	}
	every("rescue", s.options.Lease/3, nil, s.rescue)
	every("retention", within(5*time.Minute, s.options.Retention), nil, s.Sweep)
	if s.options.Jobs > 0 {
		every("poll", within(5*time.Second, s.options.Poll), s.registered, s.pollDue)
	}
}

func (s *Server) rescue(ctx context.Context) error {
	jobs, err := s.DB.Rescue(ctx, s.options.Lease)
	for _, job := range jobs {
		s.options.Logger.Warn("job rescued", "job", job)
	}
	return err
}

func (s *Server) pollDue(ctx context.Context) error {
	const pollers = 8
	var group errgroup.Group
	group.SetLimit(pollers)
	for {
		repo, err := s.DB.NextToPoll(ctx, s.options.Poll)
		if errors.Is(err, records.ErrNotFound) {
			return group.Wait()
		} else if err != nil {
			return errors.Join(err, group.Wait())
		}
		group.Go(func() error { return s.poll(ctx, repo) })
	}
}

// Sweep applies the retention, and deletes the blobs that have long been of no use.
func (s *Server) Sweep(ctx context.Context) error {
	if err := errors.Join(s.DB.Expire(ctx, s.options.Retention), s.rankers.sweep(ctx, s.DB)); err != nil {
		return err
	}
	for {
		keys, err := s.DB.Garbage(ctx, s.options.BlobGrace)
		if err != nil || len(keys) == 0 {
			return err
		}
		for _, key := range keys {
			if err := s.bucket.Delete(ctx, key); err != nil {
				return err
			}
			if err := s.DB.Collected(ctx, key); err != nil {
				return err
			}
		}
	}
}
