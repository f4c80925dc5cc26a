package records

import (
	"context"
	"slices"
	"time"
)

// The levels of an index.
const (
	// LevelSyntax has source, and no compiler's answers.
	LevelSyntax = "syntax"
	// LevelOutline has a SCIP index's answers, and no source.
	LevelOutline = "outline"
	// LevelExact has both.
	LevelExact = "exact"
)

// Commit is one commit of a repository, and its index if it has one.
type Commit struct {
	Hash string `json:"commit"`
	// Made is the commit's own time, and Ancestors are nearest first. Either may be unknown.
	Made      Time  `json:"made,omitzero"`
	Ancestors Words `json:"-"`
	Created   Time  `json:"created"`
	// Generation counts the changes to what the index is made from. Built is the
	// count that the index reflects.
	Generation int64 `json:"-"`
	Built      int64 `json:"-"`
	Index
}

// Index describes a built index, which never changes.
type Index struct {
	// Key is where it is stored; empty if there is none.
	Key   string `json:"-"`
	Size  int64  `json:"index_bytes,omitempty"`
	Level string `json:"level,omitempty" enum:"syntax,outline,exact"`
	// Missing counts the projects that no upload covers.
	Missing int `json:"missing_projects,omitempty"`
}

// BundleKey is where the index's facts are stored as a bundle.
func (ix Index) BundleKey() string { return ix.Key + ".bundle" }

const selectCommits = `SELECT hash, made, ancestors, created, generation, built, index_key, index_size, level, missing FROM commits `

func (c *Commit) fields() []any {
	return []any{&c.Hash, &c.Made, &c.Ancestors, &c.Created, &c.Generation, &c.Built, &c.Key, &c.Size, &c.Level, &c.Missing}
}

// follows reports whether c comes after other: by ancestry, else by their times,
// else by the order in which they arrived.
func (c *Commit) follows(other *Commit) bool {
	switch {
	case c.Hash == other.Hash || slices.Contains(other.Ancestors, c.Hash):
		return false
	case slices.Contains(c.Ancestors, other.Hash):
		return true
	case !c.Made.IsZero() && !other.Made.IsZero() && !c.Made.Equal(other.Made.Time):
		return c.Made.After(other.Made.Time)
	}
	return c.Created.After(other.Created.Time)
}

func (s *session) commit(repo ID, hash string) (Commit, bool) {
	return first(s, (*Commit).fields, selectCommits+`WHERE repo = $1 AND hash = $2`, repo, hash)
}

// noteCommit stores what is known of a commit's history, and returns all that is known of it.
func (s *session) noteCommit(repo ID, c Commit) Commit {
	s.exec(`INSERT INTO commits (repo, hash, made, ancestors, created, updated) VALUES ($1, $2, $3, $4, $5, $5)
		ON CONFLICT (repo, hash) DO UPDATE SET updated = excluded.updated,
			made = CASE WHEN commits.made = 0 THEN excluded.made ELSE commits.made END,
			ancestors = CASE WHEN LENGTH(excluded.ancestors) > LENGTH(commits.ancestors) THEN excluded.ancestors ELSE commits.ancestors END`,
		repo, c.Hash, c.Made, c.Ancestors, now())
	c, _ = s.commit(repo, c.Hash)
	return c
}

// NoteHistory stores a commit's time and ancestors.
func (db *DB) NoteHistory(ctx context.Context, repo ID, c Commit) error {
	return db.write(ctx, func(s *session) {
		s.lock(repo)
		s.noteCommit(repo, c)
	})
}

// Commits returns a repository's latest commits, the last to arrive first.
func (db *DB) Commits(ctx context.Context, repo ID, most int) ([]Commit, error) {
	s := db.read(ctx)
	all := list(s, (*Commit).fields, selectCommits+`WHERE repo = $1 ORDER BY created DESC, hash LIMIT $2`, repo, most)
	return all, s.err
}

// NearestExact returns the first of some commits that has an exact index.
func (db *DB) NearestExact(ctx context.Context, repo ID, hashes []string) (Commit, error) {
	s := db.read(ctx)
	exact := map[string]bool{}
	for _, hash := range list(s, column[string], `SELECT hash FROM commits WHERE repo = $1 AND level = $2`, repo, LevelExact) {
		exact[hash] = true
	}
	for _, hash := range hashes {
		if exact[hash] {
			if c, found := s.commit(repo, hash); found {
				return c, nil
			}
		}
	}
	s.fail(ErrNotFound)
	return Commit{}, s.err
}

// Digest returns the summary of an index by which a query can pass it over, or nil
// if the index has been replaced.
func (db *DB) Digest(ctx context.Context, v Revision) ([]byte, error) {
	s := db.read(ctx)
	digest, _ := first(s, column[[]byte], `SELECT digest FROM commits WHERE repo = $1 AND hash = $2 AND index_key = $3`, v.Repo, v.Commit, v.Key)
	return digest, s.err
}

// Claim is a commit that a worker has taken to resolve.
type Claim struct {
	Repository string `json:"repository"`
	Remote     string `json:"remote"`
	Branch     string `json:"branch"`
	Commit     string `json:"commit"`
}

// Claim hands out a branch's head that has only syntax. If no upload comes of it,
// it is handed out again an hour later, three times in all.
func (db *DB) Claim(ctx context.Context, org ID) (c Claim, err error) {
	const patience, mostClaims = time.Hour, 3
	err = db.write(ctx, func(s *session) {
		var repo ID
		c = one(s, func(c *Claim) []any { return []any{&repo, &c.Repository, &c.Remote, &c.Branch, &c.Commit} },
			`SELECT r.id, r.name, r.remote, b.name, c.hash
			FROM repositories r JOIN branches b ON b.repo = r.id JOIN commits c ON c.repo = r.id AND c.hash = b.head
			WHERE r.org = $1 AND r.remote <> '' AND c.level = $2 AND c.built = c.generation AND c.claimed < $3 AND c.claims < $4
			ORDER BY b.name <> r.serving, c.created LIMIT 1`, org, LevelSyntax, after(-patience), mostClaims)
		s.change(`UPDATE commits SET claimed = $3, claims = claims + 1 WHERE repo = $1 AND hash = $2 AND claimed < $4`, repo, c.Commit, now(), after(-patience))
	})
	return c, err
}
