package publish

import (
	"cmp"
	"encoding/json"
	"os"
	"slices"
)

// request is a pull request or a merge request that CI is building.
type request struct {
	// name stands for a branch, such as "pull/12".
	name string
	// source is the branch that it would merge, and trunk the repository's default one.
	source, trunk string
	isFromFork    bool
}

// branch returns the branch to upload for. CI builds a request merged with its target,
// and a fork can give a branch any name. So a request goes under its source's name
// only where that cannot move the branch that answers everyone, or another's.
func (r request) branch() string {
	if r.isFromFork || slices.Contains([]string{r.trunk, "main", "master", "trunk"}, r.source) {
		return r.name
	}
	return r.source
}

func githubRequest(getenv func(string) string) request {
	type repository struct {
		Name  string `json:"full_name"`
		Trunk string `json:"default_branch"`
	}
	var event struct {
		Number     json.Number
		Repository repository
		Request    struct{ Head struct{ Repo repository } } `json:"pull_request"`
	}
	data, _ := os.ReadFile(getenv("GITHUB_EVENT_PATH"))
	_ = json.Unmarshal(data, &event) // without the event, only the source's name is known
	source := getenv("GITHUB_HEAD_REF")
	return request{
		name: "pull/" + cmp.Or(event.Number.String(), source), source: source,
		trunk: event.Repository.Trunk, isFromFork: event.Request.Head.Repo.Name != event.Repository.Name,
	}
}

func gitlabRequest(getenv func(string) string) request {
	source := getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")
	return request{
		name: "merge-requests/" + cmp.Or(getenv("CI_MERGE_REQUEST_IID"), source), source: source, trunk: getenv("CI_DEFAULT_BRANCH"),
		isFromFork: cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_PROJECT_PATH"), getenv("CI_PROJECT_PATH")) != getenv("CI_PROJECT_PATH"),
	}
}
