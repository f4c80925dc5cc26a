package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/worktree"
	"github.com/sextant-nav/sextant/scipimport"
)

// fileArguments turns the files named on a command line into paths that mean the same to the daemon,
// which has another working folder and can't read this process's input.
type fileArguments struct {
	dir    string   // -C
	copies []string // temporary files
	// most is the size in bytes of the largest stream that is copied.
	most int64
}

func (f *fileArguments) resolve(op *tool.Op, args tool.Args) (err error) {
	for _, p := range op.Params {
		if !p.File {
			continue
		}
		if f.most = scipimport.MaxIndexSize; p.Name == "diff" {
			f.most = worktree.MaxFileSize
		}
		switch value := args[p.Name].(type) {
		case string:
			args[p.Name], err = f.path(value)
		case []string:
			for i := 0; i < len(value) && err == nil; i++ {
				value[i], err = f.path(value[i])
			}
		}
		if err != nil {
			return fmt.Errorf("--%s: %w", p.Name, err)
		}
	}
	return nil
}

func (f *fileArguments) path(name string) (string, error) {
	switch {
	case name == "" || strings.Contains(name, "://"):
		return name, nil
	case name == "-" || name == "/dev/stdin":
		return f.copy(os.Stdin)
	case strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/self/fd/"): // as from <(git diff)
		stream, err := os.Open(name)
		if err != nil {
			return "", err
		}
		defer func() { _ = stream.Close() }()
		return f.copy(stream)
	case filepath.IsAbs(name):
		return name, nil
	}
	// Like git, read a relative path from -C. But a shell completes from the working folder, so take
	// what exists only there too.
	if fromDir := filepath.Join(f.dir, name); pathname.Exists(fromDir) || !pathname.Exists(name) {
		name = fromDir
	}
	return filepath.Abs(name)
}

func (f *fileArguments) copy(stream io.Reader) (string, error) {
	file, err := os.CreateTemp("", "sextant-input-*")
	if err != nil {
		return "", err
	}
	f.copies = append(f.copies, file.Name())
	size, err := io.Copy(file, io.LimitReader(stream, f.most+1))
	if size > f.most {
		err = tool.Usagef("the input is larger than %d MiB", f.most>>20)
	}
	return file.Name(), errors.Join(err, file.Close())
}

func (f *fileArguments) remove() {
	for _, name := range f.copies {
		_ = os.Remove(name) // a leftover in the temporary folder does no harm
	}
}
