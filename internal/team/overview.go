package team

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/team/assemble"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/tool"
)

// Overview is the status of a whole organisation. It opens no index.
type Overview struct {
	Repositories []records.Revision `json:"repositories"`
	tool.Envelope
}

func overview(revisions []records.Revision, request tool.Request) (tool.Response, error) {
	o := Overview{Envelope: tool.Envelope{Total: len(revisions), Gaps: []fact.Gap{}}}
	for _, v := range revisions {
		if lack := lackOf(v); lack != "" {
			o.Gaps = append(o.Gaps, fact.Gap{Path: v.Repository, Reason: lack})
		}
	}
	o.Complete = len(o.Gaps) == 0
	var text strings.Builder
	fmt.Fprintf(&text, "%d repositories, %d of them not wholly indexed; name one as repo for its own status\n", o.Total, len(o.Gaps))
	const usualBudget = 2000
	room := request.Args.Int("budget", usualBudget)
	start := slices.IndexFunc(revisions, func(v records.Revision) bool { return v.Repository == request.Args.String("cursor") })
	for _, v := range revisions[max(start, 0):] {
		line := v.Repository
		if v.Commit != "" {
			line += fmt.Sprintf(" %s %.12s", v.Branch, v.Commit)
		}
		if v.Behind != 0 {
			line += ", " + lag(v)
		}
		if lack := lackOf(v); lack != "" {
			line += ": " + lack
		}
		if room -= tool.Tokens(line) + 1; room < 0 && len(o.Repositories) > 0 && !request.Args.Bool("all") {
			o.Next = v.Repository
			fmt.Fprintf(&text, "more: --cursor %s\n", o.Next)
			break
		}
		o.Repositories = append(o.Repositories, v)
		text.WriteString(line + "\n")
	}
	response := tool.Response{Output: text.String()}
	if !o.Complete && request.Args.Bool("require-complete") {
		response.Exit = tool.ExitCheckFails
	}
	if !request.JSON {
		return response, nil
	}
	data, err := json.Marshal(o)
	response.Output = string(data) + "\n"
	return response, err
}

// lackOf says what a revision lacks as a whole, if anything.
func lackOf(v records.Revision) string {
	switch {
	case v.Commit == "":
		return noIndex("")
	case v.Level == records.LevelSyntax:
		return "only its syntax is indexed; upload it with `scip-index --server`"
	case v.Level == records.LevelOutline:
		return assemble.NoSource
	case v.Missing > 0:
		return fmt.Sprintf("no upload covers %d of its projects", v.Missing)
	}
	return ""
}
