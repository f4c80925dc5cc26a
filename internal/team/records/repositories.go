package records

import (
	"context"
	"time"
)

// Repository is one repository of an organisation.
type Repository struct {
	ID   ID     `json:"id"`
	Org  ID     `json:"-"`
	Name string `json:"name"`
	// Remote is where its source is fetched, with Credential; empty if nowhere.
	Remote     string `json:"remote,omitempty"`
	Credential string `json:"-"`
	// DefaultBranch is what an administrator chose, if anything.
	DefaultBranch string `json:"default_branch,omitempty"`
	// Branch answers the queries that name no ref, at Commit.
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Polled is when the remote last answered, and Trouble why it has not since.
	Polled  Time   `json:"polled,omitzero"`
	Trouble string `json:"trouble,omitempty"`
	Created Time   `json:"created"`
}

const selectRepositories = `SELECT r.id, r.org, r.name, r.remote, r.credential, r.default_branch, r.serving, COALESCE(b.served, ''), r.polled, r.trouble, r.created
	FROM repositories r LEFT JOIN branches b ON b.repo = r.id AND b.name = r.serving `

func (r *Repository) fields() []any {
	return []any{&r.ID, &r.Org, &r.Name, &r.Remote, &r.Credential, &r.DefaultBranch, &r.Branch, &r.Commit, &r.Polled, &r.Trouble, &r.Created}
}

// Repositories returns an organisation's repositories, by name.
func (db *DB) Repositories(ctx context.Context, org ID) ([]Repository, error) {
	s := db.read(ctx)
	all := list(s, (*Repository).fields, selectRepositories+`WHERE r.org = $1 ORDER BY r.name`, org)
	return all, s.err
}

// Repository returns the repository of an organisation that has a name or, failing that, an ID.
func (db *DB) Repository(ctx context.Context, org ID, name string) (Repository, error) {
	s := db.read(ctx)
	r := one(s, (*Repository).fields, selectRepositories+`WHERE r.org = $1 AND (r.name = $2 OR r.id = $3) ORDER BY r.name <> $2`, org, name, ParseID(name))
	return r, s.err
}

// RepositoryByID returns a repository of any organisation, so the ID must not be a client's.
func (db *DB) RepositoryByID(ctx context.Context, id ID) (Repository, error) {
	s := db.read(ctx)
	r := s.repository(id)
	return r, s.err
}

func (s *session) repository(id ID) Repository {
	return one(s, (*Repository).fields, selectRepositories+`WHERE r.id = $1`, id)
}

// lock makes the other changes to a repository wait for this transaction.
func (s *session) lock(repo ID) {
	s.change(`UPDATE repositories SET created = created WHERE id = $1`, repo)
}

// lockNamed locks a repository, which it creates if need be.
func (s *session) lockNamed(org ID, name string) ID {
	return one(s, column[ID], `INSERT INTO repositories (id, org, name, created) VALUES ($1, $2, $3, $4)
		ON CONFLICT (org, name) DO UPDATE SET created = repositories.created RETURNING id`, NewID(), org, name, now())
}

// Register creates a repository, or replaces its remote, credential and default
// branch. With a remote it is polled next, and what lacked source is built again.
func (db *DB) Register(ctx context.Context, r Repository) (Repository, error) {
	err := db.write(ctx, func(s *session) {
		id := s.lockNamed(r.Org, r.Name)
		s.exec(`UPDATE repositories SET polled = CASE WHEN remote = $2 THEN polled ELSE 0 END,
			remote = $2, credential = $3, default_branch = $4, next_poll = 0, trouble = '' WHERE id = $1`, id, r.Remote, r.Credential, r.DefaultBranch)
		if r.Remote != "" {
			for _, hash := range list(s, column[string], `SELECT hash FROM commits WHERE repo = $1 AND level = $2`, id, LevelOutline) {
				s.requestBuild(id, hash)
			}
		}
		s.chooseServing(id)
		r = s.repository(id)
	})
	return r, err
}

// DeleteRepository removes a repository with all that it holds.
func (db *DB) DeleteRepository(ctx context.Context, repo ID) error {
	return db.write(ctx, func(s *session) {
		s.lock(repo)
		for _, hash := range list(s, column[string], `SELECT hash FROM commits WHERE repo = $1`, repo) {
			s.deleteCommit(repo, hash)
		}
		s.exec(`DELETE FROM repositories WHERE id = $1`, repo)
	})
}

// NextToPoll returns a repository whose remote is due, which no replica is then
// given for an interval. With an interval of 0, only those just registered are due.
func (db *DB) NextToPoll(ctx context.Context, interval time.Duration) (r Repository, err error) {
	due, next := now(), after(interval)
	if interval == 0 {
		due = Time{}
	}
	const condition = `remote <> '' AND next_poll <= $1`
	if s := db.read(ctx); one(s, column[ID], `SELECT id FROM repositories WHERE `+condition+` LIMIT 1`, due) == 0 {
		return r, s.err
	}
	err = db.write(ctx, func(s *session) {
		r = s.repository(one(s, column[ID], `UPDATE repositories SET next_poll = $2 WHERE `+condition+`
			AND id = (SELECT id FROM repositories WHERE `+condition+` ORDER BY next_poll LIMIT 1) RETURNING id`, due, next))
	})
	return r, err
}

// NoteTrouble records why a remote could not be polled.
func (db *DB) NoteTrouble(ctx context.Context, repo ID, trouble string) error {
	return db.write(ctx, func(s *session) { s.exec(`UPDATE repositories SET trouble = $2 WHERE id = $1`, repo, trouble) })
}

// NotePoll compares a remote's branches with those known, and queues a fetch for
// each that differs. The first time, it fetches only the default branch: the others
// may be thousands, and long dead.
func (db *DB) NotePoll(ctx context.Context, repo ID, remoteDefault string, tips map[string]string) error {
	return db.write(ctx, func(s *session) {
		s.lock(repo)
		r := s.repository(repo)
		s.exec(`UPDATE repositories SET remote_default = $2, polled = $3, trouble = '' WHERE id = $1`, repo, remoteDefault, now())
		known := map[string]Branch{}
		for _, b := range list(s, (*Branch).fields, selectBranches+`WHERE repo = $1`, repo) {
			if known[b.Name] = b; b.Tip != "" && tips[b.Name] == "" {
				s.enqueue(repo, Fetch, b.Name)
			}
		}
		for name, tip := range tips {
			isDefault := name == r.DefaultBranch || name == remoteDefault
			switch {
			case known[name].Tip == tip && (known[name].Head != "" || !isDefault):
			case r.Polled.IsZero() && !isDefault && known[name].Head == "":
				s.addBranch(repo, name)
				s.exec(`UPDATE branches SET tip = $3 WHERE repo = $1 AND name = $2`, repo, name, tip)
			default:
				s.enqueue(repo, Fetch, name)
			}
		}
		s.chooseServing(repo)
	})
}
