package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/internal/team/storage"
)

// blockSize is what even an empty file costs.
const blockSize = 4096

// Export writes a commit's files into a new folder. Git checks nothing out, so no
// filter or hook can run, and links and submodules are left out.
func (r *Remote) Export(ctx context.Context, commit, dir string) error {
	return r.within(ctx, func(c *clone) error {
		if err := c.fetch(commit, 1); err != nil {
			return err
		}
		listing, err := c.run("ls-tree", "-r", "-z", "--long", "FETCH_HEAD")
		if err != nil {
			return err
		}
		var paths []string
		var objects strings.Builder
		var total int64
		for entry := range strings.SplitSeq(listing, "\x00") {
			about, path, _ := strings.Cut(entry, "\t")
			if fields := strings.Fields(about); len(fields) == 4 && strings.HasPrefix(fields[0], "100") && isWanted(path) {
				size, _ := strconv.ParseInt(fields[3], 10, 64) // git wrote it
				if total += size + blockSize; total > r.most {
					return ErrTooLarge
				}
				paths = append(paths, path)
				objects.WriteString(fields[2] + "\n")
			}
		}
		return c.write(dir, paths, objects.String())
	})
}

// isWanted leaves out what would make the folder a repository, and the ignore
// files, which do not hold for files that are tracked.
func isWanted(path string) bool {
	return fs.ValidPath(strings.ToValidUTF8(path, "_")) && !slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		return strings.EqualFold(name, ".git") || name == ".gitignore"
	})
}

// write stores objects, which are listed one to a line, at their paths.
func (c *clone) write(dir string, paths []string, objects string) (err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	cmd := c.command("cat-file", "--batch=%(objectsize)")
	cmd.Stdin = strings.NewReader(objects)
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = pipe.Close() // which ends git
		}
		err = errors.Join(err, cmd.Wait())
	}()
	out := bufio.NewReader(pipe)
	for _, path := range paths {
		var size int64
		if _, err := fmt.Fscanln(out, &size); err != nil {
			return fmt.Errorf("git cannot read %q: %w", path, err)
		}
		if err := storage.WriteFile(root, path, io.LimitReader(out, size)); err != nil {
			return err
		}
		if _, err := out.Discard(1); err != nil {
			return fmt.Errorf("git cannot read %q: %w", path, err)
		}
	}
	return nil
}
