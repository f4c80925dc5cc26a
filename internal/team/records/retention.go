package records

import (
	"context"
	"errors"
	"time"
)

// A blob is garbage from before it is written until the transaction that records
// it, and again from the one that forgets it. So a crash at any point leaks none.

// Expect notes blobs that are about to be written.
func (db *DB) Expect(ctx context.Context, keys ...string) error {
	return db.write(ctx, func(s *session) { s.discard(keys...) })
}

func (s *session) discard(keys ...string) {
	for _, key := range keys {
		s.exec(`INSERT INTO garbage VALUES ($1, $2) ON CONFLICT (blob_key) DO UPDATE SET created = excluded.created`, key, now())
	}
}

func (s *session) keep(keys ...string) {
	for _, key := range keys {
		if !s.exec(`DELETE FROM garbage WHERE blob_key = $1`, key) {
			s.fail(errors.New("a blob was collected as garbage before it was recorded; raise --blob-grace"))
		}
	}
}

// Garbage returns some of the blobs that have been of no use for a time.
func (db *DB) Garbage(ctx context.Context, age time.Duration) ([]string, error) {
	s := db.read(ctx)
	keys := list(s, column[string], `SELECT blob_key FROM garbage WHERE created < $1 LIMIT 500`, after(-age))
	return keys, s.err
}

// Collected notes that a blob of garbage is gone.
func (db *DB) Collected(ctx context.Context, key string) error {
	return db.write(ctx, func(s *session) { s.exec(`DELETE FROM garbage WHERE blob_key = $1`, key) })
}

// Blobs returns the keys of all uploads and indexes.
func (db *DB) Blobs(ctx context.Context) ([]string, error) {
	s := db.read(ctx)
	keys := list(s, column[string], `SELECT blob_key FROM uploads`)
	for _, key := range list(s, column[string], `SELECT index_key FROM commits WHERE index_key <> ''`) {
		keys = append(keys, key, Index{Key: key}.BundleKey())
	}
	return keys, s.err
}

func (s *session) deleteCommit(repo ID, hash string) {
	if c, _ := s.commit(repo, hash); c.Key != "" {
		s.discard(c.Key, c.BundleKey())
	}
	s.discard(list(s, column[string], `SELECT blob_key FROM uploads WHERE repo = $1 AND hash = $2`, repo, hash)...)
	s.exec(`DELETE FROM commits WHERE repo = $1 AND hash = $2`, repo, hash)
}

// Expire forgets the branches that have not moved for the time of retention, but for
// the default one and those whose head is yet to be built, and then the commits as old
// that no branch needs; 0 keeps all. It also moves on the branches that have waited
// long enough for a commit's parts.
func (db *DB) Expire(ctx context.Context, retention time.Duration) error {
	const day = 24 * time.Hour
	var horizon Time
	if retention > 0 {
		horizon = after(-retention)
	}
	const idle = `updated < $1 AND head <> '' AND name <> (SELECT serving FROM repositories WHERE id = repo)
		AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.repo = branches.repo AND j.subject = branches.head AND j.state IN ('queued', 'running'))`
	const unneeded = `updated < $1 AND NOT EXISTS (SELECT 1 FROM branches b WHERE b.repo = commits.repo AND commits.hash IN (b.head, b.served))
		AND NOT EXISTS (SELECT 1 FROM jobs j WHERE j.repo = commits.repo AND j.subject = commits.hash AND j.state IN ('queued', 'running'))`
	const waiting = `behind <> 0 AND EXISTS (SELECT 1 FROM commits c WHERE c.repo = branches.repo AND c.missing > 0 AND c.level <> 'syntax')`
	s := db.read(ctx)
	for _, repo := range list(s, column[ID], `SELECT repo FROM branches WHERE `+idle+` OR `+waiting+` UNION SELECT repo FROM commits WHERE `+unneeded, horizon) {
		err := db.write(ctx, func(s *session) {
			s.lock(repo)
			for _, name := range list(s, column[string], `SELECT name FROM branches WHERE repo = $2 AND `+idle, horizon, repo) {
				s.clearBranch(repo, name)
			}
			s.exec(`DELETE FROM branches WHERE repo = $1 AND head = '' AND tip = ''`, repo)
			for _, name := range list(s, column[string], `SELECT name FROM branches WHERE repo = $1 AND `+waiting, repo) {
				s.repoint(repo, name)
			}
			for _, hash := range list(s, column[string], `SELECT hash FROM commits WHERE repo = $2 AND `+unneeded, horizon, repo) {
				s.deleteCommit(repo, hash)
			}
		})
		if !errors.Is(err, ErrNotFound) {
			s.fail(err)
		}
	}
	return errors.Join(s.err, db.write(ctx, func(s *session) {
		s.exec(`DELETE FROM jobs WHERE state IN ($1, $2) AND updated < $3`, Done, Failed, after(-7*day))
		s.exec(`DELETE FROM deliveries WHERE created < $1`, after(-14*day)) // later than any host resends
		s.exec(`DELETE FROM transfers WHERE created < $1`, after(-day/2))
	}))
}
