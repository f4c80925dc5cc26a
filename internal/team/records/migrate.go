package records

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"log/slog"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river/rivermigrate"
)

// The migrations run in the order of their names, each once. Add a file; never change one.
//
//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewerSchema means that a later version of the server has used the database.
var ErrNewerSchema = errors.New("it was written by a newer sextant-server; upgrade this one")

// migrationLock is the number of PostgreSQL's advisory lock: "sextant" in ASCII.
const migrationLock = 0x73657874616e74

func (db *DB) migrate(ctx context.Context) error {
	unlock, err := db.lockSchema(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = unlock() }() // at worst the lock ends with the process
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	err = db.write(ctx, func(s *session) {
		s.exec(`CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)`)
		version := one(s, column[int], `SELECT COALESCE(MAX(version), 0) FROM migrations`)
		if version > len(files) {
			s.fail(fmt.Errorf("schema %d, not %d: %w", version, len(files), ErrNewerSchema))
		}
		for ; version < len(files); version++ {
			statements, err := migrations.ReadFile("migrations/" + files[version].Name())
			s.fail(err)
			s.exec(string(statements))
			s.exec(`INSERT INTO migrations VALUES ($1)`, version+1)
		}
	})
	if err != nil {
		return err
	}
	queue, err := rivermigrate.New(db.driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	_, err = queue.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

// lockSchema keeps out the other processes that start at the same moment.
func (db *DB) lockSchema(ctx context.Context) (unlock func() error, err error) {
	if db.file != "" {
		lock := flock.New(db.file + LockSuffix)
		return lock.Unlock, lock.Lock()
	}
	tx, err := db.writer.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
		return nil, errors.Join(err, tx.Rollback())
	}
	return tx.Rollback, nil
}
