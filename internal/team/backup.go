package team

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/storage"
)

// Backup copies a one-machine server's folder, even while it serves, to a new folder
// on which a server can start. The database goes first: the blobs that it names are
// complete, and outlast their rows by the grace.
func Backup(ctx context.Context, dir, output string) (err error) {
	if _, err := os.Stat(filepath.Join(dir, records.FileName)); err != nil {
		return fmt.Errorf("%s holds no server's database; for PostgreSQL, use pg_dump", dir)
	}
	if _, err := os.Lstat(output); err == nil {
		return fmt.Errorf("%s exists; name a new folder", output)
	}
	unfinished, err := os.MkdirTemp(filepath.Dir(filepath.Clean(output)), filepath.Base(output)+".unfinished-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(unfinished)) }()
	db, err := records.Open(ctx, dir, "")
	if err != nil {
		return err
	}
	if err := errors.Join(db.CopyTo(ctx, filepath.Join(unfinished, records.FileName)), db.Close()); err != nil {
		return err
	}
	if db, err = records.Open(ctx, unfinished, ""); err != nil {
		return err
	}
	keys, err := db.Blobs(ctx)
	if err = errors.Join(err, db.Close(), os.Remove(filepath.Join(unfinished, records.FileName+records.LockSuffix))); err != nil {
		return err
	}
	if err := copyBlobs(ctx, dir, unfinished, keys); err != nil {
		return err
	}
	return os.Rename(unfinished, output)
}

func copyBlobs(ctx context.Context, fromDir, toDir string, keys []string) (err error) {
	from, err := storage.OpenBucket(ctx, fromDir, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	to, err := storage.OpenBucket(ctx, toDir, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, to.Close()) }()
	for _, key := range keys {
		content, _, err := from.Open(ctx, key)
		if errors.Is(err, storage.ErrLost) {
			continue // the copy lacks what the server lacks
		} else if err != nil {
			return err
		}
		if err := errors.Join(to.Put(ctx, key, content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}
