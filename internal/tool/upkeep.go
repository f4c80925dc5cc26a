package tool

import (
	"context"
	"fmt"
	"strings"

	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/phrase"
)

var indexOp = &Op{
	Name: "index", Summary: "Build or update the index, and return when nothing is pending", Local: true,
	Examples: []string{"index", "index --via lsp --no-reuse", "index --scip api.scip --scip web.scip.gz"},
	Params: []Param{
		{
			Name: "via", Type: String, Choices: []string{string(lang.ViaAuto), string(lang.ViaLSP), string(lang.ViaSCIP)},
			Help: "resolve by language servers, SCIP indexers, or the cheaper (auto); holds until the next index",
		},
		{Name: "scip", Type: Strings, File: true, Help: "a SCIP index to use, which may be gzipped"},
		{Name: "scip-commit", Type: String, Help: "the commit from which the --scip files were made"},
		{Name: "no-reuse", Type: Boolean, Help: "drop what is stored, and start from nothing"},
		{Name: "require-complete", Type: Boolean, Help: "exit 1 if any gap is left"},
	},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		o := ingest.IndexOptions{
			Via: lang.Via(c.Args.String("via")), SCIP: c.Args.Strings("scip"),
			SCIPCommit: c.Args.String("scip-commit"), NoReuse: c.Args.Bool("no-reuse"),
		}
		if o.Via == lang.ViaLSP && len(o.SCIP) > 0 {
			return nil, Usagef("--via lsp uses no SCIP index; leave out one of --via and --scip")
		}
		notes, err := c.Engine.Index(ctx, o)
		if err != nil {
			return nil, err
		}
		return status(ctx, c, notes)
	},
}

// Checked is the answer of check.
type Checked struct {
	Fresh bool           `json:"fresh"`
	Drift []ingest.Drift `json:"drift"`
	// StaleSummaries are the subjects whose source has changed since a model summarised it.
	StaleSummaries []string `json:"stale_summaries"`
}

// Passed reports whether the index and the summaries are those of the tree.
func (r *Checked) Passed() bool { return r.Fresh && len(r.StaleSummaries) == 0 }

// Text lists the drift.
func (r *Checked) Text() string {
	var b strings.Builder
	if r.Fresh {
		b.WriteString("the index is fresh\n")
	} else {
		fmt.Fprintf(&b, "%s since the index was refreshed; any query or `sextant index` mends that\n", phrase.Count(len(r.Drift), "change"))
	}
	for _, d := range r.Drift {
		fmt.Fprintf(&b, "%s: %s\n", d.Path, d.Change)
	}
	if len(r.StaleSummaries) > 0 {
		fmt.Fprintf(&b, "stale model-written summaries: %d; `sextant export markdown --deep` writes them again\n%s\n",
			len(r.StaleSummaries), strings.Join(r.StaleSummaries, "\n"))
	}
	return b.String()
}

var checkOp = &Op{
	Name: "check", Summary: "List how the tree differs from the index, without mending it; exit 1 if it does", Local: true,
	Examples: []string{"check"},
	Run: func(_ context.Context, c *Call) (Result, error) {
		drift, err := c.Engine.Drift()
		if err != nil {
			return nil, err
		}
		stale, err := c.staleSummaries(drift)
		return &Checked{Fresh: len(drift) == 0, Drift: drift, StaleSummaries: stale}, err
	},
}

// Verified is the answer of verify.
type Verified struct {
	OK       bool     `json:"ok"`
	Files    int      `json:"files"`
	Problems []string `json:"problems"`
}

// Passed reports whether the store is sound.
func (r *Verified) Passed() bool { return r.OK }

// Text lists the problems.
func (r *Verified) Text() string {
	if r.OK {
		return fmt.Sprintf("the store is sound: %s\n", phrase.Count(r.Files, "file"))
	}
	return fmt.Sprintf("the store has %s; drop it with `sextant clean`\n%s\n", phrase.Count(len(r.Problems), "problem"), strings.Join(r.Problems, "\n"))
}

var verifyOp = &Op{
	Name: "verify", Summary: "Derive the store's keys again from its records; exit 1 if they differ", Local: true,
	Examples: []string{"verify"},
	Run: func(_ context.Context, c *Call) (Result, error) {
		snapshot := c.Source.Snapshot()
		defer snapshot.Close()
		problems := append([]string{}, snapshot.Verify()...)
		return &Verified{OK: len(problems) == 0, Files: len(snapshot.Entries()), Problems: problems}, nil
	},
}
