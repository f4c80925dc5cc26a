package records

import "context"

// requestBuild outdates a commit's index, and queues a build. It returns the new generation and the job.
func (s *session) requestBuild(repo ID, hash string) (generation int64, job ID) {
	generation = one(s, column[int64], `UPDATE commits SET generation = generation + 1 WHERE repo = $1 AND hash = $2 RETURNING generation`, repo, hash)
	return generation, s.enqueue(repo, Build, hash)
}

// Rebuild has a commit's index made again from its uploads, and returns the job.
func (db *DB) Rebuild(ctx context.Context, repo ID, hash string) (job ID, err error) {
	err = db.write(ctx, func(s *session) {
		s.lock(repo)
		_, job = s.requestBuild(repo, hash)
		s.exec(`UPDATE uploads SET usable = TRUE WHERE repo = $1 AND hash = $2`, repo, hash)
	})
	return job, err
}

// Replace has an index that was lost or damaged made again, unless that is under way.
func (db *DB) Replace(ctx context.Context, v Revision) error {
	return db.write(ctx, func(s *session) {
		s.lock(v.Repo)
		_, busy := first(s, column[ID], `SELECT id FROM jobs WHERE repo = $1 AND subject = $2 AND state IN ($3, $4)`, v.Repo, v.Commit, Queued, Running)
		if c, _ := s.commit(v.Repo, v.Commit); c.Key == v.Key && (!busy || c.Built == c.Generation) {
			s.requestBuild(v.Repo, v.Commit)
		}
	})
}

// StartBuild returns a commit and the uploads of its present generation, oldest first.
func (db *DB) StartBuild(ctx context.Context, repo ID, hash string) (c Commit, uploads []Upload, err error) {
	err = db.write(ctx, func(s *session) {
		s.lock(repo)
		c = one(s, (*Commit).fields, selectCommits+`WHERE repo = $1 AND hash = $2`, repo, hash)
		s.exec(`UPDATE uploads SET state = $3 WHERE repo = $1 AND hash = $2 AND state = $4`, repo, hash, Building, Queued)
		uploads = list(s, (*Upload).fields, selectUploads+`WHERE u.repo = $1 AND u.hash = $2 AND u.usable ORDER BY u.generation`, repo, hash)
	})
	return c, uploads, err
}

// Outcome is what a build made.
type Outcome struct {
	Index
	Digest []byte
	// Uploads holds every upload that it read, with the reason for those that it left out.
	Uploads map[ID]string
}

// Publish makes an index that is wholly stored the one of a commit, as [DB.StartBuild]
// returned it, and moves the branches. A build that a later one has overtaken is dropped.
func (db *DB) Publish(ctx context.Context, repo ID, c Commit, o Outcome) error {
	return db.write(ctx, func(s *session) {
		s.lock(repo)
		present, found := s.commit(repo, c.Hash)
		if !found || present.Built > c.Generation || present.Built == c.Generation && present.Level != LevelOutline {
			return
		}
		if present.Key != "" {
			s.discard(present.Key, present.BundleKey())
		}
		s.keep(o.Key, o.BundleKey())
		s.exec(`UPDATE commits SET built = $3, index_key = $4, index_size = $5, level = $6, missing = $7, digest = $8 WHERE repo = $1 AND hash = $2`,
			repo, c.Hash, c.Generation, o.Key, o.Size, o.Level, o.Missing, o.Digest)
		for id, reason := range o.Uploads {
			state := Served
			if reason != "" {
				state = Failed
			}
			s.exec(`UPDATE uploads SET state = $2, reason = $3 WHERE id = $1 AND generation <= $4`, id, state, reason, c.Generation)
		}
		for _, branch := range list(s, column[string], `SELECT branch FROM branch_commits WHERE repo = $1 AND hash = $2
			UNION SELECT b.name FROM branches b JOIN commits h ON h.repo = b.repo AND h.hash = b.head WHERE b.repo = $1 AND h.ancestors LIKE $3`,
			repo, c.Hash, "%"+c.Hash+"%") {
			s.repoint(repo, branch)
		}
	})
}

// SetAside fails the uploads that a build of a generation could not digest, and
// keeps them out of later builds.
func (db *DB) SetAside(ctx context.Context, repo ID, c Commit, reason string) error {
	return db.write(ctx, func(s *session) {
		s.exec(`UPDATE uploads SET state = $3, reason = $4, usable = FALSE WHERE repo = $1 AND hash = $2 AND state = $5 AND generation <= $6`,
			repo, c.Hash, Failed, reason, Building, c.Generation)
	})
}

// NoteLost fails an upload whose blob is gone, so that sending it again stores it again.
func (db *DB) NoteLost(ctx context.Context, upload ID, reason string) error {
	return db.write(ctx, func(s *session) {
		s.exec(`UPDATE uploads SET state = $2, reason = $3, usable = FALSE WHERE id = $1`, upload, Failed, reason)
	})
}
