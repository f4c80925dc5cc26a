package publish

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/internal/worktree"
)

// Origin says what a checkout is of. What cannot be told is empty.
type Origin struct {
	// Repository is like "github.com/org/name".
	Repository string
	Commit     string
	Branch     string
	// Ancestors are the commits before it that the checkout has, nearest first.
	Ancestors []string
	// Time is the commit's, in seconds since 1970.
	Time string
	// Dirty is set when tracked files differ from the commit.
	Dirty bool
}

const mostAncestors = 100

// FindOrigin asks GitHub Actions, GitLab CI and git. The commit is git's where
// there is one, since a job may check out another than the one that started it.
func FindOrigin(ctx context.Context, root string, getenv func(string) string) Origin {
	git := func(args ...string) string {
		out, err := worktree.GitCommand(ctx, root, args...).Output()
		if err != nil {
			return ""
		}
		return strings.TrimSpace(string(out))
	}
	var o Origin
	if commits := strings.Fields(git("rev-list", "-n", strconv.Itoa(mostAncestors+1), "HEAD", "--")); len(commits) > 0 {
		o.Commit, o.Ancestors = commits[0], commits[1:]
		o.Time = git("show", "--no-patch", "--no-show-signature", "--format=%ct", "HEAD")
		changes, _ := worktree.GitComparison(ctx, root, "status", "--porcelain", "--untracked-files=no").Output() // a bare repository has none
		o.Dirty = len(changes) > 0
	}
	switch {
	case getenv("GITHUB_REPOSITORY") != "":
		o.Repository = RepositoryName(cmp.Or(getenv("GITHUB_SERVER_URL"), "https://github.com") + "/" + getenv("GITHUB_REPOSITORY"))
		o.Commit = cmp.Or(o.Commit, getenv("GITHUB_SHA"))
		switch branch, isBranch := strings.CutPrefix(getenv("GITHUB_REF"), "refs/heads/"); {
		// For pull_request_target the ref is the target's, even if the job checks out the request.
		case getenv("GITHUB_HEAD_REF") != "" && (!isBranch || o.Commit != getenv("GITHUB_SHA")):
			o.Branch = githubRequest(getenv).branch()
		case isBranch:
			o.Branch = branch
		case getenv("GITHUB_REF") == "" && getenv("GITHUB_REF_TYPE") != "tag":
			o.Branch = getenv("GITHUB_REF_NAME")
		}
	case getenv("CI_PROJECT_PATH") != "" || getenv("CI_PROJECT_URL") != "":
		o.Repository = RepositoryName(cmp.Or(getenv("CI_PROJECT_URL"), cmp.Or(getenv("CI_SERVER_HOST"), "gitlab.com")+"/"+getenv("CI_PROJECT_PATH")))
		o.Commit, o.Branch = cmp.Or(o.Commit, getenv("CI_COMMIT_SHA")), getenv("CI_COMMIT_BRANCH")
		if o.Branch == "" && getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME") != "" {
			o.Branch = gitlabRequest(getenv).branch()
		}
	default:
		first, _, _ := strings.Cut(git("remote"), "\n")
		o.Repository = RepositoryName(cmp.Or(git("config", "remote.origin.url"), git("config", "remote."+first+".url")))
		o.Branch = git("symbolic-ref", "--quiet", "--short", "HEAD")
	}
	return o
}

// History returns a checkout's commit and those before it, newest first, as far back as
// an index is worth starting from. It is empty outside git.
func History(ctx context.Context, root string) []string {
	const most = 1000
	out, _ := worktree.GitCommand(ctx, root, "rev-list", "--date-order", "-n", strconv.Itoa(most), "HEAD", "--").Output()
	return strings.Fields(string(out))
}

// RepositoryName returns the host and path of a git remote, without credentials.
func RepositoryName(remote string) string {
	if u, err := url.Parse(remote); err == nil && u.Host != "" {
		remote = u.Hostname() + u.Path
	} else if host, path, ok := strings.Cut(remote, ":"); ok && !strings.Contains(host, "/") {
		remote = host[strings.LastIndexByte(host, '@')+1:] + "/" + strings.TrimLeft(path, "/")
	}
	return strings.TrimSuffix(strings.Trim(remote, "/"), ".git")
}
