package storage

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/klauspost/compress/zstd"
)

// Pack writes a closed index's folder to a file, as a tar archive in zstd.
func Pack(dir, file string) error {
	f, err := os.Create(file)
	if err != nil {
		return err
	}
	z, err := zstd.NewWriter(f, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return errors.Join(err, f.Close())
	}
	archive := tar.NewWriter(z)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), z.Close(), f.Close())
}

// unpack writes the files of an archive into a folder.
func unpack(file, dir string) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	z, err := zstd.NewReader(f, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer z.Close()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for archive := tar.NewReader(z); err == nil; {
		var header *tar.Header
		if header, err = archive.Next(); err == nil && header.Typeflag == tar.TypeReg {
			err = WriteFile(root, header.Name, archive)
		}
	}
	if err == io.EOF {
		_, err = io.Copy(io.Discard, z) // the checksum comes last
	}
	if _, onDisk := errors.AsType[*fs.PathError](err); err != nil && !onDisk {
		return fmt.Errorf("%w (%w)", ErrLost, err)
	}
	return err
}

// WriteFile writes a file under a root, with its folders.
func WriteFile(root *os.Root, name string, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	f, err := root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}
