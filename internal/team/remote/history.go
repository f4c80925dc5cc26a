package remote

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Branches is what a remote lists.
type Branches struct {
	// Default is empty if the remote has none.
	Default string
	// Tips holds each branch's commit.
	Tips map[string]string
}

// Branches lists the remote's branches.
func (r *Remote) Branches(ctx context.Context) (Branches, error) {
	b := Branches{Tips: map[string]string{}}
	err := r.within(ctx, func(c *clone) error {
		listing, err := c.run("ls-remote", "--symref", "origin", "HEAD", "refs/heads/*")
		for line := range strings.Lines(listing) {
			value, ref, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			if name, ok := strings.CutPrefix(value, "ref: refs/heads/"); ok && ref == "HEAD" && IsBranch(name) {
				b.Default = name
			} else if name, ok := strings.CutPrefix(ref, "refs/heads/"); ok && IsBranch(name) && IsHash(value) {
				b.Tips[name] = value
			}
		}
		return err
	})
	return b, err
}

// History is a commit and what comes before it.
type History struct {
	Commit string
	Time   time.Time
	// Ancestors are nearest first, and at most [MostAncestors].
	Ancestors []string
}

// MostAncestors is how far back a history goes.
const MostAncestors = 100

// History returns that of a commit. It fetches no files, if the remote allows that.
func (r *Remote) History(ctx context.Context, commit string) (h History, err error) {
	err = r.within(ctx, func(c *clone) error {
		if err := c.fetch(commit, MostAncestors+1, "--filter=tree:0"); err != nil {
			return err
		}
		listing, err := c.run("rev-list", "--timestamp", "--max-count="+strconv.Itoa(MostAncestors+1), "FETCH_HEAD", "--")
		if err != nil {
			return err
		}
		for line := range strings.Lines(listing) {
			var seconds int64
			var hash string
			if _, err := fmt.Sscan(line, &seconds, &hash); err != nil {
				return fmt.Errorf("git rev-list printed %q", line)
			}
			if h.Commit == "" {
				h.Commit, h.Time = hash, time.Unix(seconds, 0)
			} else {
				h.Ancestors = append(h.Ancestors, hash)
			}
		}
		return nil
	})
	return h, err
}
