package team

import (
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
	text string
}

// Text implements [tool.Result].
func (o *Overview) Text() string { return o.text }

func overview(revisions []records.Revision, j *tool.Joined) (tool.Result, error) {
	o := &Overview{Envelope: tool.Envelope{Total: len(revisions), Gaps: []fact.Gap{}}}
	for _, v := range revisions {
		if lack := lackOf(v); lack != "" {
			o.Gaps = append(o.Gaps, fact.Gap{Path: v.Repository, Reason: lack})
		}
	}
	o.Complete = len(o.Gaps) == 0
	var text strings.Builder
	fmt.Fprintf(&text, "%d repositories, %d of them not wholly indexed; name one as repo for its own status\n", o.Total, len(o.Gaps))
	room, cursor := j.Budget(), j.Args.String("cursor")
	start := slices.IndexFunc(revisions, func(v records.Revision) bool { return cursor == "" || v.Repository == cursor })
	if start < 0 {
		return nil, tool.Usagef("the cursor names no repository; ask again without it")
	}
	for _, v := range revisions[start:] {
		line := describe(v)
		if lack := lackOf(v); lack != "" {
			line += ": " + lack
		}
		if room -= tool.Tokens(line) + 1; room < 0 && len(o.Repositories) > 0 && j.Budget() > 0 {
			o.Next = v.Repository
			fmt.Fprintf(&text, "more: --cursor %s\n", o.Next)
			break
		}
		o.Repositories = append(o.Repositories, v)
		text.WriteString(line + "\n")
	}
	o.text = text.String()
	return o, nil
}

// describe names a revision's repository, branch and commit, as far as it has them.
func describe(v records.Revision) string {
	line := strings.Join(strings.Fields(fmt.Sprintf("%s %s %.12s", v.Repository, v.Branch, v.Commit)), " ")
	if v.Behind != 0 {
		line += ", " + lag(v)
	}
	return line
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
