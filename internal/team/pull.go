package team

import (
	"context"
	"errors"
	"io"

	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/storage"
)

// Pull returns the bundle of the first of some commits that has an exact index or,
// given none, that of a ref. The caller closes it.
func (s *Server) Pull(ctx context.Context, org records.ID, name, ref string, commits []string) (content io.ReadCloser, size int64, commit string, err error) {
	repo, err := s.Repository(ctx, org, name)
	if err != nil {
		return nil, 0, "", err
	}
	if len(commits) == 0 {
		v, err := s.Revision(ctx, org, name, ref)
		if err != nil {
			return nil, 0, "", err
		}
		commits = []string{v.Commit}
	}
	c, err := s.DB.NearestExact(ctx, repo.ID, commits)
	if errors.Is(err, records.ErrNotFound) {
		err = Refusef(CodeNotFound, "%s has an upload for none of those commits; upload one with `scip-index --server`", repo.Name)
	}
	if err != nil {
		return nil, 0, "", err
	}
	if content, size, err = s.bucket.Open(ctx, c.BundleKey()); errors.Is(err, storage.ErrLost) {
		err = s.replace(ctx, records.Revision{Repo: repo.ID, Repository: repo.Name, Commit: c.Hash, Index: c.Index}, err)
	}
	return content, size, c.Hash, err
}
