package records

import (
	"context"
	"regexp"
	"strings"
)

// Revision is the index that answers for a repository at a ref.
type Revision struct {
	Repo       ID     `json:"-"`
	Repository string `json:"repository"`
	// Branch is empty when a commit was asked for.
	Branch string `json:"branch,omitempty"`
	// Commit is empty when the repository has no index at the ref.
	Commit string `json:"commit"`
	Behind int    `json:"behind" doc:"commits behind the branch's head; -1 if by an unknown number"`
	Index
}

func (v *Revision) fields() []any {
	return []any{&v.Repo, &v.Repository, &v.Branch, &v.Commit, &v.Behind, &v.Key, &v.Size, &v.Level, &v.Missing}
}

const selectRevisions = `SELECT r.id, r.name, COALESCE(b.name, ''), COALESCE(c.hash, ''), COALESCE(b.behind, 0),
	COALESCE(c.index_key, ''), COALESCE(c.index_size, 0), COALESCE(c.level, ''), COALESCE(c.missing, 0)
	FROM repositories r
	LEFT JOIN branches b ON b.repo = r.id AND b.name = CASE WHEN $2 = '' THEN r.serving ELSE $2 END
	LEFT JOIN commits c ON c.repo = r.id AND c.hash = b.served `

// branchOf returns the branch that a ref names, or "" for the default one.
func branchOf(ref string) string {
	if ref == "HEAD" {
		return ""
	}
	return strings.TrimPrefix(ref, "refs/heads/")
}

// Revisions returns a revision for each repository of an organisation, by name: that
// of a branch or, without one, the default.
func (db *DB) Revisions(ctx context.Context, org ID, branch string) ([]Revision, error) {
	s := db.read(ctx)
	all := list(s, (*Revision).fields, selectRevisions+`WHERE r.org = $1 ORDER BY r.name`, org, branchOf(branch))
	return all, s.err
}

var abbreviation = regexp.MustCompile(`^[0-9a-f]{7,64}$`)

// Revision returns a repository's index at a ref: a branch, a commit's hash or a
// start of it that no other has, or "" for the default branch.
func (db *DB) Revision(ctx context.Context, repo ID, ref string) (Revision, error) {
	s := db.read(ctx)
	v := one(s, (*Revision).fields, selectRevisions+`WHERE r.id = $1`, repo, branchOf(ref))
	if ref = strings.ToLower(ref); v.Branch == "" && abbreviation.MatchString(ref) {
		if found := list(s, (*Commit).fields, selectCommits+`WHERE repo = $1 AND hash LIKE $2 AND index_key <> '' LIMIT 2`, repo, ref+"%"); len(found) == 1 {
			v.Commit, v.Index = found[0].Hash, found[0].Index
		}
	}
	if v.Commit == "" {
		s.fail(ErrNotFound)
	}
	return v, s.err
}
