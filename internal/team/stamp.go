package team

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/tool"
)

// stamped adds to an answer which commit it is of: always in JSON, and in text if
// that is not the head of the branch, or the answer is the status.
func stamped(response tool.Response, request tool.Request, v records.Revision) (tool.Response, error) {
	if rest, isObject := strings.CutPrefix(response.Output, `{"`); request.JSON && isObject {
		stamp, err := json.Marshal(v)
		response.Output = fmt.Sprintf(`{"as_of":%s,"%s`, stamp, rest)
		return response, err
	}
	var note string
	switch {
	case response.Error == nil && request.Op == "status":
		note = describe(v)
	case response.Error == nil && v.Behind != 0:
		note = fmt.Sprintf("as of %.12s, %s", v.Commit, lag(v))
	default:
		return response, nil
	}
	if first, rest, _ := strings.Cut(response.Output, "\n"); tool.Find(request.Op).Query && !request.Args.Bool("mermaid") {
		response.Output = first + "\n" + note + "\n" + rest
	} else {
		response.Warning = strings.TrimSpace(response.Warning + "\n" + note)
	}
	return response, nil
}

func lag(v records.Revision) string {
	switch v.Behind {
	case -1:
		return "which is behind " + v.Branch
	case 1:
		return "1 commit behind " + v.Branch
	}
	return fmt.Sprintf("%d commits behind %s", v.Behind, v.Branch)
}
