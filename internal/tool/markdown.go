package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/model"
	"github.com/sextant-nav/sextant/internal/notes"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// ExportedNotes is the answer of export markdown.
type ExportedNotes struct {
	// Folder is relative to the root if it is under that.
	Folder string `json:"folder"`
	// Outcome is absent for an estimate, which writes nothing.
	*notes.Outcome
	Estimate *Estimate    `json:"estimate,omitempty"`
	Spent    *notes.Spent `json:"spent,omitempty"`
	Envelope
}

// Estimate is the work that is due for a model.
type Estimate struct {
	Model string `json:"model"`
	// Due counts the summaries to ask for, and Current those that need no asking.
	Due              int `json:"due"`
	Current          int `json:"current"`
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
}

func (e *Estimate) String() string {
	return fmt.Sprintf("summaries by %s: %d to write, %d up to date; an estimated %d tokens in and %d out",
		e.Model, e.Due, e.Current, e.PromptTokens, e.CompletionTokens)
}

const usualParallel = 4

var exportMarkdownOp = &Op{
	Name: "export markdown", Summary: "Write a folder of linked notes, one for each package and main type", Local: true,
	Examples: []string{"export markdown", "export markdown --output ../shop-notes"},
	Params: []Param{
		{Name: "output", Type: String, File: true, Help: "the folder (default " + notes.DefaultFolder + ")"},
		{Name: "deep", Type: Boolean, Help: "have a model write the summaries; sends source to " + model.URLVariable},
		{Name: "estimate", Type: Boolean, Help: "say how many tokens --deep would take, and send and write nothing"},
		{Name: "parallel", Type: Integer, Help: fmt.Sprintf("requests to the model at once (default %d)", usualParallel)},
		{Name: "require-complete", Type: Boolean, Help: "exit 1 if links may be missing"},
	},
	Run: exportMarkdown,
}

func exportMarkdown(ctx context.Context, c *Call) (Result, error) {
	if c.Args.Int("parallel", 1) < 1 {
		return nil, Usagef("--parallel must be at least 1")
	}
	var chat *model.Chat
	var err error
	if c.Args.Bool("deep") || c.Args.Bool("estimate") {
		if chat, err = model.NewChat(c.ownEnv); err != nil {
			return nil, Usagef("--deep needs a model: %v", err)
		}
	}
	folder, err := c.notesFolder()
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }() // it holds only a lock
	result := &ExportedNotes{Folder: folder.Dir}
	if inside, err := c.relative(folder.Dir); err == nil {
		result.Folder = inside
	}
	atlas, elsewhere, err := c.survey(ctx, folder, result)
	if err != nil {
		return nil, err
	}
	var unanswered error
	if chat != nil {
		plan := folder.Plan(atlas, chat, elsewhere)
		result.Estimate = &Estimate{chat.Model, len(plan.Due), plan.Current, plan.Tokens(Tokens), len(plan.Due) * notes.UsualReply}
		if c.Args.Bool("estimate") {
			return result, nil
		}
		c.Engine.Report(ingest.Progress{Notice: result.Estimate.String()})
		result.Spent = &notes.Spent{}
		*result.Spent, unanswered = plan.Run(ctx, c.Args.Int("parallel", usualParallel), c.summarising(len(plan.Due)))
	}
	if result.Outcome, err = folder.Write(atlas); err == nil && folder.Summaries.Len() > 0 {
		err = c.rememberNotes(folder.Dir)
	}
	if err != nil {
		return nil, fmt.Errorf("writing the notes in %s: %w", result.Folder, err)
	}
	if unanswered != nil {
		return nil, fmt.Errorf("the model gave %d of %d summaries, which are saved with the notes in %s; run this again for the rest. The last failure was for %s%s",
			result.Spent.Written, result.Estimate.Due, result.Folder, shorten(unanswered.Error(), 400), strings.TrimSuffix("\n"+result.remarks(), "\n"))
	}
	return result, nil
}

// ownEnv returns a variable of the caller's environment alone. The daemon's is that
// of an earlier caller, whose key must not go to this one's endpoint.
func (c *Call) ownEnv(name string) string {
	if c.env != nil && !slices.ContainsFunc(c.env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") }) {
		return ""
	}
	return c.getenv(name)
}

func (c *Call) defaultNotes() string {
	return filepath.Join(config.Canonical(c.Engine.Tree.Root()), notes.DefaultFolder)
}

func (c *Call) notesFolder() (*notes.Folder, error) {
	dir, open := c.Args.String("output"), notes.Open
	if dir == "" {
		if dir = c.defaultNotes(); config.Canonical(dir) != dir {
			return nil, Usagef("%s is behind a symbolic link; to write where that leads, name it with --output", notes.DefaultFolder)
		}
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join(c.Engine.Tree.Root(), dir)
	}
	if c.Args.Bool("estimate") {
		open = notes.Read
	}
	folder, err := open(dir)
	if errors.Is(err, notes.ErrForeign) {
		return nil, Usagef("notes cannot go in %s: %v", dir, err)
	} else if err != nil {
		return nil, fmt.Errorf("opening the notes in %s: %w", dir, err)
	}
	return folder, nil
}

// survey reads the notes that the folder should hold, and the summaries in use so far.
func (c *Call) survey(ctx context.Context, folder *notes.Folder, result *ExportedNotes) (atlas *notes.Atlas, inUse *notes.Summaries, err error) {
	if err := c.refresh(false); err != nil {
		return nil, nil, err
	}
	// Settling comes first, so that all files are read once.
	if _, err := ask(ctx, c, func(g *query.Graph) (any, error) { g.NeedAll(); return nil, nil }); err != nil {
		return nil, nil, err
	}
	c.settler = nil
	atlas, err = ask(ctx, c, func(g *query.Graph) (*notes.Atlas, error) {
		g.NeedAll()
		a := notes.Survey(g, c.imports(g), folder)
		result.Envelope, inUse = envelopeOf(g, len(a.Notes)), c.summaries(g.Snapshot)
		return a, nil
	})
	return atlas, inUse, cmp.Or(err, ctx.Err())
}

// summarising returns what reports progress: on a terminal's bar, and by tenths in a log.
func (c *Call) summarising(total int) func(done int) {
	report := func(done int) { c.Engine.Report(ingest.Progress{Stage: "summarising", Done: done, Total: total}) }
	report(0)
	return func(done int) {
		if report(done); done*10/total > (done-1)*10/total {
			c.Engine.Report(ingest.Progress{Notice: fmt.Sprintf("summarising: %d/%d", done, total)})
		}
	}
}

// rememberNotes makes a folder's summaries those that search, show and check read.
func (c *Call) rememberNotes(dir string) error {
	if dir == c.defaultNotes() {
		dir = ""
	}
	var batch index.Batch
	batch.Note(notesFolderNote, dir)
	return cmp.Or(c.Engine.Store.Commit(&batch), c.Engine.Store.Flush())
}

// Passed reports whether every note could be written.
func (r *ExportedNotes) Passed() bool { return r.Outcome == nil || len(r.Problems) == 0 }

// Text gives the totals, and all that happened to what users wrote.
func (r *ExportedNotes) Text() string {
	if r.Outcome == nil {
		return r.Estimate.String() + "\n"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "notes on %s and %s in %s (%s written, %d removed), %s\n%s", phrase.Count(r.Packages, "package"), phrase.Count(r.Types, "type"),
		r.Folder, phrase.Count(r.Written, "file"), r.Removed, r.verdict(), r.gapLines())
	if r.Spent != nil {
		fmt.Fprintf(&b, "summaries by %s: %d written, %d up to date", r.Estimate.Model, r.Spent.Written, r.Estimate.Current)
		if r.Spent.PromptTokens > 0 {
			fmt.Fprintf(&b, "; the endpoint counted %d tokens in and %d out", r.Spent.PromptTokens, r.Spent.CompletionTokens)
		}
		b.WriteByte('\n')
	}
	if r.Stale > 0 {
		fmt.Fprintf(&b, "stale summaries: %d of %d; --deep writes them again\n", r.Stale, r.Summaries)
	}
	return b.String() + r.remarks()
}

func (r *ExportedNotes) remarks() string {
	var b strings.Builder
	for _, m := range r.Moved {
		fmt.Fprintf(&b, "moved: your text in %s is now in %s\n", m.From, m.To)
	}
	for _, path := range r.Orphans {
		fmt.Fprintf(&b, "kept: %s has your text, though its subject is gone\n", path)
	}
	for _, path := range r.Saved {
		fmt.Fprintf(&b, "saved: %s has edits that were made in a generated part; write under \"Notes\" instead\n", path)
	}
	for _, problem := range r.Problems {
		fmt.Fprintf(&b, "not written: %s\n", problem)
	}
	return b.String()
}
