package tool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/impact"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/worktree"
)

// An agent is told this much after an edit, unasked.
const (
	mostReminders     = 5
	mostReminderSites = 12
)

// Reminder is the answer of edited. It is empty when an edit leaves nothing to do.
type Reminder struct {
	Message string `json:"message"`
}

// Text returns the message.
func (r *Reminder) Text() string { return r.Message }

// editedOp is no Query, because it has to read the index before it is refreshed.
var editedOp = &Op{
	Name: "edited", Summary: "Refresh after an edit, and list the callers that it leaves to be updated", Local: true, Hidden: true,
	Params: []Param{{Name: "file", Type: Strings, Help: "a file that was edited"}},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		stored := c.Source.Snapshot()
		defer stored.Close()
		if err := c.refresh(false); err != nil {
			return nil, err
		}
		now := c.Source.Snapshot()
		defer now.Close()
		committed := c.committed(ctx, now.File)

		before := map[string]*fact.File{}
		var versions []impact.Versions
		for _, file := range c.Args.Strings("file") {
			path, err := c.relative(file)
			if _, seen := before[path]; err != nil || seen {
				continue // agents also edit files elsewhere
			}
			v := impact.Versions{Old: stored.File(path), New: now.File(path)}
			// Another request may have refreshed first, or there was no index yet.
			if v.New != nil && (v.Old == nil || v.Old.Hash == v.New.Hash) {
				v.Old = committed(path)
			}
			if before[path] = v.Old; v.Old != nil || v.New != nil {
				versions = append(versions, v)
			}
		}
		beforeEdit := func(path string) *fact.File {
			if f, edited := before[path]; edited {
				return f
			}
			return now.File(path)
		}
		changes := slices.DeleteFunc(impact.Compare(versions), func(change impact.Change) bool {
			return change.Kind != impact.Renamed && change.Kind != impact.Removed && (change.Kind != impact.Signature || !change.Old.Kind.IsCode())
		})
		return ask(ctx, c, func(g *query.Graph) (Result, error) { return remind(c, g, changes, beforeEdit, committed), nil })
	},
}

// committed returns the last commit's files, asking git only when one is needed. Without git it has none.
func (c *Call) committed(ctx context.Context, present impact.Baseline) impact.Baseline {
	var (
		asked bool
		err   error
		texts = map[string]worktree.Edit{}
		files = map[string]*fact.File{}
	)
	return func(path string) *fact.File {
		if !asked {
			var edits []worktree.Edit
			asked = true
			edits, err = c.Engine.Tree.Diff(context.WithoutCancel(ctx), worktree.DiffOptions{Wanted: func(path string) bool { return present(path) != nil }})
			for _, edit := range edits {
				texts[edit.Name()] = edit
			}
		}
		edit, differs := texts[path]
		switch {
		case err != nil || differs && edit.OldPath == "":
			return nil
		case !differs:
			return present(path)
		case files[path] == nil:
			files[path] = c.Engine.ExtractText(path, edit.Old)
		}
		return files[path]
	}
}

func remind(c *Call, g *query.Graph, changes []impact.Change, beforeEdit, committed impact.Baseline) *Reminder {
	var b strings.Builder
	told := 0
	for _, change := range changes {
		list := listPlaces(c, impact.Outdated(g, change, beforeEdit, committed), ".", false)
		if len(list.rows) == 0 {
			continue
		}
		if told++; told > mostReminders {
			b.WriteString("More declarations changed: `sextant impact` lists them all.\n")
			break
		}
		sites := phrase.Count(len(list.rows), "site")
		switch change.Kind {
		case impact.Signature:
			fmt.Fprintf(&b, "The signature of %s is now `%s`. Not yet updated, %s:\n", label(change.New), shorten(change.New.Signature, 200), sites)
		case impact.Renamed:
			fmt.Fprintf(&b, "%s is now %s. The old name is still at %s:\n", change.Old.ID.Display(), label(change.New), sites)
		default:
			fmt.Fprintf(&b, "%s is gone from %s. Its name is still at %s:\n", change.Old.ID.Display(), change.Old.File.Path, sites)
		}
		list.write(&b, page{to: min(len(list.rows), mostReminderSites)})
		if more := len(list.rows) - mostReminderSites; more > 0 {
			fmt.Fprintf(&b, "and %d more: `sextant impact` lists them all.\n", more)
		}
	}
	if told > 0 && slices.ContainsFunc(g.Gaps(), func(gap fact.Gap) bool { return gap.Reason == query.NotYetResolved }) {
		b.WriteString("Not every site was resolved in time, so some may mean something else: `sextant impact` is exact.\n")
	}
	return &Reminder{b.String()}
}
