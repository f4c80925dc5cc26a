package records

import (
	"cmp"
	"context"
	"errors"
)

// The kinds of uploads.
const (
	Bundle = "bundle"
	SCIP   = "scip"
)

// The states of uploads and jobs.
const (
	Queued   = "queued"
	Building = "building" // of an upload
	Served   = "served"   // of an upload
	Running  = "running"  // of a job
	Done     = "done"     // of a job
	Failed   = "failed"
)

// Upload is a file that CI sent, which is kept as it came.
type Upload struct {
	ID         ID     `json:"id"`
	Repository string `json:"repository"`
	Commit     string `json:"commit"`
	Kind       string `json:"kind" enum:"bundle,scip"`
	// Root and Indexer tell a commit's SCIP indexes apart.
	Root    string `json:"root,omitempty"`
	Indexer string `json:"indexer,omitempty"`
	SHA256  string `json:"sha256"`
	Size    int64  `json:"bytes"`
	Key     string `json:"-"`
	State   string `json:"state" enum:"queued,building,served,failed"`
	Reason  string `json:"reason,omitempty"`
	Created Time   `json:"created"`
}

const selectUploads = `SELECT u.id, r.name, u.hash, u.kind, u.root, u.indexer, u.sha256, u.size, u.blob_key, u.state, u.reason, u.created
	FROM uploads u JOIN repositories r ON r.id = u.repo `

func (u *Upload) fields() []any {
	return []any{&u.ID, &u.Repository, &u.Commit, &u.Kind, &u.Root, &u.Indexer, &u.SHA256, &u.Size, &u.Key, &u.State, &u.Reason, &u.Created}
}

// MostUploads bounds the uploads of one commit, which a build reads together.
const MostUploads = 1000

// ErrTooManyUploads means that a commit has [MostUploads] already.
var ErrTooManyUploads = errors.New("the commit has too many uploads")

// AddUpload records a stored upload of a commit, creating its repository if need
// be, and queues a build. If the commit has the same upload already, that one is
// returned. It is built again if it failed, or if a later one may have replaced its files.
func (db *DB) AddUpload(ctx context.Context, org ID, u Upload, c Commit, branch string) (Upload, error) {
	err := db.write(ctx, func(s *session) {
		repo := s.lockNamed(org, u.Repository)
		c = s.noteCommit(repo, c)
		same, known := first(s, (*Upload).fields, selectUploads+`WHERE u.repo = $1 AND u.hash = $2 AND u.sha256 = $3 AND u.root = $4 AND u.indexer = $5`,
			repo, c.Hash, u.SHA256, u.Root, u.Indexer)
		_, isOverlaid := first(s, column[ID], `SELECT later.id FROM uploads u JOIN uploads later
			ON later.repo = u.repo AND later.hash = u.hash AND later.generation > u.generation WHERE u.id = $1 LIMIT 1`, same.ID)
		switch {
		case known && same.State != Failed && !isOverlaid:
			u.ID = same.ID
		case known:
			generation, _ := s.requestBuild(repo, c.Hash)
			s.exec(`UPDATE uploads SET generation = $2, state = $3, reason = '', usable = TRUE, blob_key = $4 WHERE id = $1`, same.ID, generation, Queued, u.Key)
			s.discard(same.Key)
			s.keep(u.Key)
			u.ID = same.ID
		case one(s, column[int], `SELECT COUNT(*) FROM uploads WHERE repo = $1 AND hash = $2`, repo, c.Hash) >= MostUploads:
			s.fail(ErrTooManyUploads)
		default:
			generation, _ := s.requestBuild(repo, c.Hash)
			s.exec(`INSERT INTO uploads (id, repo, hash, kind, root, indexer, sha256, size, blob_key, generation, state, created)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
				u.ID, repo, c.Hash, u.Kind, u.Root, u.Indexer, u.SHA256, u.Size, u.Key, generation, Queued, now())
			s.keep(u.Key)
		}
		s.extend(repo, cmp.Or(branch, Unnamed), c)
		u = one(s, (*Upload).fields, selectUploads+`WHERE u.id = $1`, u.ID)
	})
	return u, err
}

// Upload returns one upload of an organisation.
func (db *DB) Upload(ctx context.Context, org, id ID) (Upload, error) {
	s := db.read(ctx)
	u := one(s, (*Upload).fields, selectUploads+`WHERE r.org = $1 AND u.id = $2`, org, id)
	return u, s.err
}

// Filter selects among an organisation's uploads or jobs. Its empty parts select all.
type Filter struct {
	Org               ID
	Repository, State string
	Limit, Offset     int
}

// Uploads returns uploads, newest first.
func (db *DB) Uploads(ctx context.Context, f Filter) ([]Upload, error) {
	s := db.read(ctx)
	all := list(s, (*Upload).fields, selectUploads+`WHERE r.org = $1 AND $2 IN ('', r.name) AND $3 IN ('', u.state)
		ORDER BY u.created DESC, u.id LIMIT $4 OFFSET $5`, f.Org, f.Repository, f.State, f.Limit, f.Offset)
	return all, s.err
}

// Transfer is a SCIP upload that arrives in several requests. Its ID becomes the upload's.
type Transfer struct {
	Upload
	Parts int
	// Received counts the parts that are stored, whose bytes are the upload's Size.
	Received int
}

// StartTransfer records a transfer of which no part has come yet.
func (db *DB) StartTransfer(ctx context.Context, org ID, t Transfer) error {
	return db.write(ctx, func(s *session) {
		s.exec(`INSERT INTO transfers VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, t.ID, org, t.Repository, t.Commit, t.Root, t.Indexer, t.Parts, now())
	})
}

// Transfer returns a transfer of an organisation, counting all its parts but one.
func (db *DB) Transfer(ctx context.Context, org, id ID, without int) (Transfer, error) {
	s := db.read(ctx)
	t := one(s, func(t *Transfer) []any {
		return []any{&t.ID, &t.Repository, &t.Commit, &t.Root, &t.Indexer, &t.Parts, &t.Received, &t.Size}
	}, `SELECT t.id, t.repo, t.hash, t.root, t.indexer, t.parts, COUNT(p.number), CAST(COALESCE(SUM(p.size), 0) AS BIGINT)
		FROM transfers t LEFT JOIN transfer_parts p ON p.transfer = t.id AND p.number <> $3 WHERE t.org = $1 AND t.id = $2 GROUP BY t.id`, org, id, without)
	return t, s.err
}

// AddPart records that a part of a transfer is stored.
func (db *DB) AddPart(ctx context.Context, transfer ID, number int, size int64) error {
	return db.write(ctx, func(s *session) {
		s.exec(`INSERT INTO transfer_parts VALUES ($1, $2, $3) ON CONFLICT (transfer, number) DO UPDATE SET size = excluded.size`, transfer, number, size)
	})
}
