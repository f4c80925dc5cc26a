// Package storage keeps the team server's files: uploads and built indexes in a
// folder or an S3 bucket, and on each replica a bounded shelf of the indexes in use.
//
// A blob is written once, whole or not at all, under a key that is never used
// again. So nothing that is cached can be outdated.
package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // the scheme "s3"
	"gocloud.dev/gcerrors"
)

// FolderName is the folder of blobs in a server's folder.
const FolderName = "blobs"

// ErrLost means that a blob is missing or damaged.
var ErrLost = errors.New("it is missing from storage, or damaged")

// Bucket holds blobs. It is safe for concurrent use.
type Bucket struct {
	blobs *blob.Bucket
	// dir is empty for S3.
	dir string
}

// OpenBucket opens the bucket at an s3:// or file:// address or, without one, that in a server's folder.
func OpenBucket(ctx context.Context, folder, address string) (*Bucket, error) {
	if address == "" {
		return openFolder(filepath.Join(folder, FolderName), true)
	}
	u, err := url.Parse(address)
	if err == nil && u.Scheme == "file" && u.Host == "" && filepath.IsAbs(u.Path) {
		return openFolder(u.Path, false) // one that is missing may be a volume that is not mounted
	}
	if err != nil || u.Scheme != "s3" || u.User != nil {
		return nil, errors.New("the storage must be file:///DIR, or an address such as s3://BUCKET?region=us-east-1 with its keys in the environment")
	}
	// Not every store that speaks S3 knows the newer checksums.
	options := u.Query()
	for _, name := range []string{"request_checksum_calculation", "response_checksum_validation"} {
		if !options.Has(name) {
			options.Set(name, "when_required")
		}
	}
	u.RawQuery = options.Encode()
	blobs, err := blob.OpenBucket(ctx, u.String())
	if err != nil {
		return nil, fmt.Errorf("opening the storage: %w", err)
	}
	return &Bucket{blobs: blobs}, nil
}

func openFolder(dir string, create bool) (*Bucket, error) {
	blobs, err := fileblob.OpenBucket(dir, &fileblob.Options{CreateDir: create, DirFileMode: 0o700, NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
	if err != nil {
		return nil, fmt.Errorf("opening the storage: %w", err)
	}
	return &Bucket{blobs, dir}, nil
}

// Close releases the bucket.
func (b *Bucket) Close() error { return b.blobs.Close() }

// Ping reports whether the bucket can be read.
func (b *Bucket) Ping(ctx context.Context) error {
	ok, err := b.blobs.IsAccessible(ctx)
	if err == nil && !ok {
		err = errors.New("the bucket does not exist; create it")
	}
	return err
}

// Put stores a blob. When it returns nil, the blob outlasts a crash of the machine.
func (b *Bucket) Put(ctx context.Context, key string, content io.Reader) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	var file *os.File
	w, err := b.blobs.NewWriter(ctx, key, &blob.WriterOptions{
		ContentType: "application/octet-stream",
		BeforeWrite: func(as func(any) bool) error { as(&file); return nil },
	})
	if err != nil {
		return fmt.Errorf("storing %s: %w", key, err)
	}
	if _, err = io.Copy(w, content); err == nil && file != nil {
		err = file.Sync()
	}
	if err != nil {
		abort()
	}
	if err = errors.Join(err, w.Close()); err == nil && b.dir != "" {
		err = b.syncFolders(key)
	}
	if err != nil {
		return fmt.Errorf("storing %s: %w", key, err)
	}
	return nil
}

func (b *Bucket) syncFolders(key string) error {
	for key != "." {
		key = filepath.Dir(key)
		f, err := os.Open(filepath.Join(b.dir, key))
		if err != nil {
			return err
		}
		if err := errors.Join(f.Sync(), f.Close()); err != nil {
			return err
		}
	}
	return nil
}

// Open returns a blob's content and size. The caller closes it.
func (b *Bucket) Open(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	r, err := b.blobs.NewReader(ctx, key, nil)
	if gcerrors.Code(err) == gcerrors.NotFound {
		err = ErrLost
	}
	if err != nil {
		return nil, 0, fmt.Errorf("reading %s: %w", key, err)
	}
	return r, r.Size(), nil
}

// Get copies a blob to a new file.
func (b *Bucket) Get(ctx context.Context, key, file string) error {
	r, _, err := b.Open(ctx, key)
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, r)
	return errors.Join(err, f.Close())
}

// Delete removes a blob, if it exists.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	if err := b.blobs.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}
