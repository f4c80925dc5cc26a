package records

import "context"

// The kinds of jobs.
const (
	// Build makes a commit's index.
	Build = "build"
	// Fetch asks the remote where a branch is.
	Fetch = "fetch"
)

// Job is a piece of work for one repository.
type Job struct {
	ID         ID     `json:"id"`
	Repo       ID     `json:"-"`
	Repository string `json:"repository"`
	Kind       string `json:"kind" enum:"build,fetch"`
	Subject    string `json:"subject" doc:"the commit of a build, or the branch of a fetch"`
	State      string `json:"state" enum:"queued,running,done,failed"`
	Attempts   int    `json:"attempts"`
	Reason     string `json:"reason,omitempty" doc:"why the last attempt failed"`
	Created    Time   `json:"created"`
	Updated    Time   `json:"updated"`
}

const selectJobs = `SELECT j.id, j.repo, r.name, j.kind, j.subject, j.state, j.attempts, j.reason, j.created, j.updated
	FROM jobs j JOIN repositories r ON r.id = j.repo `

func (j *Job) fields() []any {
	return []any{&j.ID, &j.Repo, &j.Repository, &j.Kind, &j.Subject, &j.State, &j.Attempts, &j.Reason, &j.Created, &j.Updated}
}

// Job returns one job of an organisation.
func (db *DB) Job(ctx context.Context, org, id ID) (Job, error) {
	s := db.read(ctx)
	j := one(s, (*Job).fields, selectJobs+`WHERE r.org = $1 AND j.id = $2`, org, id)
	return j, s.err
}

// Jobs returns jobs, newest first.
func (db *DB) Jobs(ctx context.Context, f Filter) ([]Job, error) {
	s := db.read(ctx)
	all := list(s, (*Job).fields, selectJobs+`WHERE r.org = $1 AND $2 IN ('', r.name) AND $3 IN ('', j.state)
		ORDER BY j.created DESC, j.id LIMIT $4 OFFSET $5`, f.Org, f.Repository, f.State, f.Limit, f.Offset)
	return all, s.err
}

// Backlog counts the jobs of all organisations that wait.
func (db *DB) Backlog(ctx context.Context) (int, error) {
	s := db.read(ctx)
	n := one(s, column[int], `SELECT COUNT(*) FROM jobs WHERE state = $1`, Queued)
	return n, s.err
}

// enqueue adds a job, unless the same one waits. That one is then updated, so that
// it cannot start before this transaction ends.
func (s *session) enqueue(repo ID, kind, subject string) ID {
	id, waiting := first(s, column[ID], `UPDATE jobs SET updated = $5 WHERE repo = $1 AND kind = $2 AND subject = $3 AND state = $4 AND attempts = 0 RETURNING id`,
		repo, kind, subject, Queued, now())
	if !waiting {
		id = NewID()
		s.exec(`INSERT INTO jobs (id, repo, kind, subject, state, ticket, created, updated) VALUES ($1, $2, $3, $4, $5, $6, $7, $7)`,
			id, repo, kind, subject, Queued, s.newTicket(id), now())
	}
	return id
}
