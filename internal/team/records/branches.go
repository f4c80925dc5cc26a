package records

import (
	"context"
	"errors"
	"slices"
	"time"
)

// Unnamed is the branch of the uploads that name none. Git allows no branch of this name.
const Unnamed = "HEAD"

// Branch is one branch of a repository.
type Branch struct {
	Name string `json:"name"`
	// Tip is where the remote last had it, and Head the latest commit known from anywhere.
	Tip  string `json:"-"`
	Head string `json:"head"`
	// Served is the commit that answers for it, so many commits behind Head.
	Served  string `json:"served,omitempty"`
	Behind  int    `json:"behind" doc:"-1 if it is behind by an unknown number"`
	Updated Time   `json:"updated"`
}

const selectBranches = `SELECT name, tip, head, served, behind, updated FROM branches `

func (b *Branch) fields() []any {
	return []any{&b.Name, &b.Tip, &b.Head, &b.Served, &b.Behind, &b.Updated}
}

// Branches returns the branches of which a commit is known, by name.
func (db *DB) Branches(ctx context.Context, repo ID) ([]Branch, error) {
	s := db.read(ctx)
	all := list(s, (*Branch).fields, selectBranches+`WHERE repo = $1 AND head <> '' ORDER BY name`, repo)
	return all, s.err
}

// Tip returns where the remote last had a branch, or "".
func (db *DB) Tip(ctx context.Context, repo ID, name string) (string, error) {
	s := db.read(ctx)
	tip := s.branch(repo, name).Tip
	return tip, s.err
}

func (s *session) branch(repo ID, name string) Branch {
	b, _ := first(s, (*Branch).fields, selectBranches+`WHERE repo = $1 AND name = $2`, repo, name)
	return b
}

func (s *session) addBranch(repo ID, name string) {
	s.exec(`INSERT INTO branches (repo, name, created, updated) VALUES ($1, $2, $3, $3) ON CONFLICT DO NOTHING`, repo, name, now())
}

// extend puts a commit on a branch, and makes it the head if it is the latest.
func (s *session) extend(repo ID, name string, c Commit) {
	s.addBranch(repo, name)
	s.exec(`INSERT INTO branch_commits VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, repo, name, c.Hash)
	if head, found := s.commit(repo, s.branch(repo, name).Head); !found || c.follows(&head) {
		s.exec(`UPDATE branches SET head = $3, updated = $4 WHERE repo = $1 AND name = $2`, repo, name, c.Hash, now())
	}
	s.repoint(repo, name)
}

// ErrOvertaken means that another fetch of a branch ended first, and may have seen it later.
var ErrOvertaken = errors.New("the branch was fetched meanwhile")

// NoteTip records where a remote has a branch, and has that commit indexed. A tip
// without a hash deletes the branch. before is what [DB.Tip] returned ahead of the fetch.
func (db *DB) NoteTip(ctx context.Context, repo ID, name, before string, tip Commit) error {
	return db.write(ctx, func(s *session) {
		s.lock(repo)
		switch present := s.branch(repo, name).Tip; {
		case tip.Hash == "" && present == before:
			s.exec(`DELETE FROM branches WHERE repo = $1 AND name = $2`, repo, name)
			s.chooseServing(repo)
			return
		case present != before && present != tip.Hash:
			s.fail(ErrOvertaken)
		case tip.Hash == "":
			return
		}
		tip = s.noteCommit(repo, tip)
		if old, found := s.commit(repo, before); found && old.follows(&tip) {
			// The remote itself went back, so what it had is no longer on the branch.
			s.clearBranch(repo, name)
		}
		s.extend(repo, name, tip)
		s.exec(`UPDATE branches SET tip = $3 WHERE repo = $1 AND name = $2`, repo, name, tip.Hash)
		if tip.Generation == 0 {
			s.requestBuild(repo, tip.Hash)
		}
	})
}

// clearBranch forgets a branch's commits, but not its tip, lest a poll fetch it again.
func (s *session) clearBranch(repo ID, name string) {
	s.exec(`DELETE FROM branch_commits WHERE repo = $1 AND branch = $2`, repo, name)
	s.exec(`UPDATE branches SET head = '', served = '', behind = 0 WHERE repo = $1 AND name = $2`, repo, name)
}

// partsWait is how long a commit's missing parts are waited for.
const partsWait = time.Hour

// supersedes reports whether c should answer for a branch in place of served.
func (c *Commit) supersedes(served *Commit) bool {
	if resolved := c.Level != LevelSyntax; resolved != (served.Level != LevelSyntax) {
		return resolved
	}
	whole := c.Level == LevelSyntax || c.Missing <= served.Missing
	return c.follows(served) && (whole || time.Since(c.Created.Time) > partsWait)
}

// isBeside reports whether c came into head's history by a merge, and lacks what served has.
func (c *Commit) isBeside(served, head *Commit) bool {
	return c.Level == served.Level && len(c.Ancestors) > 0 && !slices.Contains(c.Ancestors, served.Hash) &&
		slices.Contains(head.Ancestors, c.Hash) && slices.Contains(head.Ancestors, served.Hash)
}

// repoint chooses the commit that answers for a branch, among those that were
// uploaded for it and the ancestors of its head.
func (s *session) repoint(repo ID, name string) {
	b := s.branch(repo, name)
	head, _ := s.commit(repo, b.Head)
	served, found := s.commit(repo, b.Served)
	for _, c := range list(s, (*Commit).fields, selectCommits+`WHERE repo = $1 AND index_key <> ''
		AND (hash IN (SELECT hash FROM branch_commits WHERE repo = $1 AND branch = $2) OR $3 LIKE '%' || hash || '%') ORDER BY created`,
		repo, name, head.Ancestors) {
		if !found || c.supersedes(&served) && !c.isBeside(&served, &head) {
			served, found = c, true
		}
	}
	behind := 0
	if found && served.Hash != head.Hash {
		if behind = slices.Index(head.Ancestors, served.Hash); behind >= 0 {
			behind++
		}
	}
	s.exec(`UPDATE branches SET served = $3, behind = $4 WHERE repo = $1 AND name = $2`, repo, name, served.Hash, behind)
	s.chooseServing(repo)
}

// chooseServing picks the branch for the queries that name no ref.
func (s *session) chooseServing(repo ID) {
	name, _ := first(s, column[string], `SELECT b.name FROM branches b JOIN repositories r ON r.id = b.repo WHERE b.repo = $1 AND b.served <> ''
		ORDER BY b.name <> r.default_branch, b.name <> r.remote_default, b.name <> 'main', b.name <> 'master', b.name <> 'trunk', b.name <> $2, b.created, b.name
		LIMIT 1`, repo, Unnamed)
	s.exec(`UPDATE repositories SET serving = $2 WHERE id = $1`, repo, name)
}
