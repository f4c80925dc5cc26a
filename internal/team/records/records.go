// Package records is the team server's database: organisations, tokens,
// repositories, commits, uploads and the queue of jobs.
//
// The same SQL runs on SQLite and on PostgreSQL. Whatever changes a repository
// first locks its row, so replicas need no other agreement. A row that a request
// can name is found only together with its organisation, and IDs are random, so
// that one tenant learns nothing of another.
package records

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // the driver "sqlite"
)

// ErrNotFound means that there is no such row, or that it is another organisation's.
var ErrNotFound = errors.New("not found")

// FileName is the embedded database's name in a server's folder, and LockSuffix
// makes that of an empty file beside it.
const (
	FileName   = "sextant.db"
	LockSuffix = ".lock"
)

// DB is an open database. It is safe for concurrent use.
type DB struct {
	// SQLite has one writer, so readers get a pool of their own.
	writer, reader *sql.DB
	// file is the embedded database's path; empty for PostgreSQL.
	file     string
	driver   riverdriver.Driver[*sql.Tx]
	inserter *river.Client[*sql.Tx]
}

// Open opens the PostgreSQL database at a URL or, without one, the embedded
// database in a folder. It creates or updates the tables.
func Open(ctx context.Context, folder, postgres string) (*DB, error) {
	db := new(DB)
	var err error
	if postgres == "" {
		err = db.openFile(folder)
	} else {
		err = db.openPostgres(postgres)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the database: %w", err)
	}
	if err = db.migrate(ctx); err == nil {
		db.inserter, err = river.NewClient(db.driver, &river.Config{})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("opening the database: %w", err), db.Close())
	}
	return db, nil
}

func (db *DB) openFile(folder string) error {
	path, err := filepath.Abs(filepath.Join(folder, FileName))
	if err == nil {
		err = os.MkdirAll(folder, 0o700)
	}
	if err != nil {
		return err
	}
	// It holds secrets, and SQLite gives its other files the mode of this one.
	if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = f.Close() // nothing was written
	}
	name := (&url.URL{Scheme: "file", Path: path}).String() + "?_pragma=busy_timeout(30000)"
	if db.writer, err = sql.Open("sqlite", name+"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)&_txlock=immediate"); err != nil {
		return err
	}
	if db.reader, err = sql.Open("sqlite", name+"&_pragma=query_only(1)"); err != nil {
		return errors.Join(err, db.writer.Close())
	}
	db.writer.SetMaxOpenConns(1)
	db.reader.SetMaxOpenConns(8)
	db.reader.SetMaxIdleConns(8)
	db.file, db.driver = path, riversqlite.New(db.writer)
	return nil
}

func (db *DB) openPostgres(address string) (err error) {
	if db.writer, err = sql.Open("pgx", address); err != nil {
		return err
	}
	db.writer.SetMaxOpenConns(16)
	db.writer.SetMaxIdleConns(8)
	db.reader, db.driver = db.writer, riverdatabasesql.New(db.writer)
	return nil
}

// Close closes the database.
func (db *DB) Close() error { return errors.Join(db.reader.Close(), db.writer.Close()) }

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error { return db.reader.PingContext(ctx) }

// CopyTo writes a consistent copy of the embedded database to a new file.
func (db *DB) CopyTo(ctx context.Context, file string) error {
	if _, err := db.writer.ExecContext(ctx, `VACUUM INTO $1`, file); err != nil {
		return err
	}
	return os.Chmod(file, 0o600)
}

// session runs statements until one fails, and keeps that error, so that a
// transaction reads plainly. After a failure every statement finds nothing.
type session struct {
	ctx context.Context
	db  *DB
	tx  *sql.Tx // nil for one that only reads
	on  interface {
		ExecContext(context.Context, string, ...any) (sql.Result, error)
		QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	}
	err error
}

func (db *DB) read(ctx context.Context) *session { return &session{ctx: ctx, db: db, on: db.reader} }

// write runs a transaction, which is rolled back if its session fails.
func (db *DB) write(ctx context.Context, change func(*session)) error {
	tx, err := db.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // which does nothing after a commit
	s := &session{ctx: ctx, db: db, tx: tx, on: tx}
	if change(s); s.err != nil {
		return s.err
	}
	return tx.Commit()
}

func (s *session) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// exec reports whether a statement changed any row.
func (s *session) exec(statement string, args ...any) bool {
	if s.err != nil {
		return false
	}
	result, err := s.on.ExecContext(s.ctx, statement, storable(args)...)
	var changed int64
	if err == nil {
		changed, err = result.RowsAffected()
	}
	s.fail(err)
	return changed > 0
}

// change is like exec, and fails with [ErrNotFound] if no row changed.
func (s *session) change(statement string, args ...any) {
	if !s.exec(statement, args...) {
		s.fail(ErrNotFound)
	}
}

// storable replaces what PostgreSQL refuses in a text.
func storable(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
		}
	}
	return args
}

// list returns the rows of a query. fields gives a value's parts in the order of the columns.
func list[T any](s *session, fields func(*T) []any, query string, args ...any) []T {
	all := []T{}
	if s.err != nil {
		return all
	}
	rows, err := s.on.QueryContext(s.ctx, query, storable(args)...)
	if err != nil {
		s.fail(err)
		return all
	}
	for s.err == nil && rows.Next() {
		var row T
		s.fail(rows.Scan(fields(&row)...))
		all = append(all, row)
	}
	s.fail(errors.Join(rows.Err(), rows.Close()))
	return all
}

// first returns the first row of a query, if there is one.
func first[T any](s *session, fields func(*T) []any, query string, args ...any) (row T, found bool) {
	if all := list(s, fields, query, args...); len(all) > 0 {
		return all[0], true
	}
	return row, false
}

// one is like first, and fails with [ErrNotFound] if there is no row.
func one[T any](s *session, fields func(*T) []any, query string, args ...any) T {
	row, found := first(s, fields, query, args...)
	if !found {
		s.fail(ErrNotFound)
	}
	return row
}

// column is the fields of a query that has one column.
func column[T any](value *T) []any { return []any{value} }
