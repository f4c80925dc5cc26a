package records

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

// ticket is a job in River, which hands it to one replica and times its retries.
// River finds a dead replica's jobs only once the longest job would have ended, so
// a running job also renews a short lease, and gets a new ticket when that lapses.
// A ticket that is no longer its job's does nothing.
type ticket struct {
	Job ID `json:"job"`
}

func (ticket) Kind() string { return "ticket" }

func (s *session) newTicket(job ID) int64 {
	if s.err != nil {
		return 0
	}
	inserted, err := s.db.inserter.InsertTx(s.ctx, s.tx, ticket{job}, nil)
	if s.fail(err); err != nil {
		return 0
	}
	return inserted.Job.ID
}

// Failure is an error of a job, as its organisation may see it.
type Failure struct {
	Reason string
	// Final is set when another attempt would end the same way.
	Final bool
}

// QueueOptions say how a replica works on jobs.
type QueueOptions struct {
	// Work does a job, and returns nil if it is done. A job may run more than once.
	Work    func(context.Context, Job) *Failure
	Workers int
	// Timeout bounds a job. Lease is how long it may give no sign of life, and
	// Grace how long it may go on once the queue is told to stop.
	Timeout, Lease, Grace time.Duration
	Logger                *slog.Logger
}

// The attempts at a job. The nth failure is followed by a pause of n⁴ seconds, so a
// build outlasts an outage of an hour. A fetch need not, since a poll follows.
var mostAttempts = map[string]int{Build: 8, Fetch: 3}

// Queue works on jobs.
type Queue struct {
	river.WorkerDefaults[ticket]
	db      *DB
	options QueueOptions
	client  *river.Client[*sql.Tx]
}

// StartQueue starts working on jobs, until [Queue.Stop].
func (db *DB) StartQueue(o QueueOptions) (q *Queue, err error) {
	q = &Queue{db: db, options: o}
	workers := river.NewWorkers()
	river.AddWorker(workers, q)
	q.client, err = river.NewClient(db.driver, &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: o.Workers}},
		FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 250 * time.Millisecond, PollOnly: true,
		JobTimeout: o.Timeout, SoftStopTimeout: o.Grace, Logger: o.Logger,
	})
	if err != nil {
		return nil, err
	}
	return q, q.client.Start(context.Background())
}

// Stop takes no more jobs, and waits for those under way. What the grace does not
// suffice for is left to the next replica.
func (q *Queue) Stop() error { return q.client.Stop(context.Background()) }

// Work implements [river.Worker].
func (q *Queue) Work(ctx context.Context, t *river.Job[ticket]) error {
	var job Job
	err := q.db.write(ctx, func(s *session) {
		s.change(`UPDATE jobs SET state = $3, attempts = attempts + 1, updated = $4 WHERE id = $1 AND ticket = $2 AND state IN ($3, $5)`,
			t.Args.Job, t.ID, Running, now(), Queued)
		job = one(s, (*Job).fields, selectJobs+`WHERE j.id = $1`, t.Args.Job)
	})
	if errors.Is(err, ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	failure := &Failure{Reason: "the server was stopped during every attempt"}
	if job.Attempts <= mostAttempts[job.Kind] {
		failure = q.workUnderLease(ctx, job, t.ID)
	}
	state, reason := Done, ""
	if failure != nil {
		if state, reason = Queued, failure.Reason; failure.Final || job.Attempts >= mostAttempts[job.Kind] {
			state = Failed
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	err = q.db.write(ctx, func(s *session) {
		ours := s.exec(`UPDATE jobs SET state = $3, reason = $4, updated = $5 WHERE id = $1 AND ticket = $2`, job.ID, t.ID, state, reason, now())
		if ours && state == Failed && job.Kind == Build {
			s.exec(`UPDATE uploads SET state = $3, reason = $4 WHERE repo = $1 AND hash = $2 AND state IN ($5, $6)
				AND NOT EXISTS (SELECT 1 FROM jobs WHERE repo = $1 AND subject = $2 AND state IN ($5, $7))`,
				job.Repo, job.Subject, Failed, reason, Queued, Building, Running)
		}
	})
	if err == nil && state == Queued {
		return errors.New(reason)
	}
	return err
}

func (q *Queue) workUnderLease(ctx context.Context, job Job, ticket int64) *Failure {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for renewals := time.Tick(q.options.Lease / 4); ; {
			select {
			case <-ctx.Done():
				return
			case <-renewals:
			}
			// If the database is away, so is whoever would take the job.
			if err := q.db.write(ctx, func(s *session) {
				s.change(`UPDATE jobs SET updated = $3 WHERE id = $1 AND ticket = $2`, job.ID, ticket, now())
			}); errors.Is(err, ErrNotFound) {
				cancel()
			}
		}
	}()
	return q.options.Work(ctx, job)
}

// Rescue queues again the jobs whose replica has died, and returns them.
func (db *DB) Rescue(ctx context.Context, lease time.Duration) (rescued []ID, err error) {
	const lapsed = `state IN ($1, $2) AND updated < $3
		AND NOT EXISTS (SELECT 1 FROM river_job t WHERE t.id = jobs.ticket AND t.state IN ('available', 'retryable', 'scheduled'))`
	s := db.read(ctx)
	if _, found := first(s, column[ID], `SELECT id FROM jobs WHERE `+lapsed+` LIMIT 1`, Queued, Running, after(-lease)); !found {
		return nil, s.err
	}
	err = db.write(ctx, func(s *session) {
		rescued = list(s, column[ID], `UPDATE jobs SET state = $1, updated = $4 WHERE `+lapsed+` RETURNING id`, Queued, Running, after(-lease), now())
		for _, id := range rescued {
			s.exec(`UPDATE jobs SET ticket = $2 WHERE id = $1`, id, s.newTicket(id))
		}
	})
	return rescued, err
}
