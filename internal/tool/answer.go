package tool

import (
	"fmt"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// Symbol is a symbol in an answer. A dependency's has no path or line.
type Symbol struct {
	// Repo is set in an answer from several repositories, as it is for sites and matches.
	Repo      string    `json:"repo,omitempty"`
	ID        fact.ID   `json:"id"`
	Name      string    `json:"name"`
	Kind      fact.Kind `json:"kind"`
	Path      string    `json:"path"`
	Line      int       `json:"line"`
	EndLine   int       `json:"end_line,omitempty"`
	Signature string    `json:"signature,omitempty"`
	Test      bool      `json:"test,omitempty"`
	Generated bool      `json:"generated,omitempty"`
}

func symbolOf(sym lang.Symbol) Symbol {
	s := Symbol{ID: sym.ID, Name: nameOf(sym), Kind: sym.Kind, Path: sym.Path(), Line: sym.Line(), Test: sym.IsTest()}
	s.Generated = sym.File != nil && sym.File.Generated
	return s
}

// nameOf is the ID's display, which by itself takes a member's quoted name for a test's title.
func nameOf(sym lang.Symbol) string {
	if sym.Owner != "" && strings.HasSuffix(string(sym.ID), `"`) {
		return sym.Owner.Display() + "." + sym.Name
	}
	return sym.ID.Display()
}

// detailOf is like symbolOf, with the range and the signature.
func detailOf(sym lang.Symbol) Symbol {
	s := symbolOf(sym)
	s.Signature = sym.Signature
	if sym.File != nil {
		s.EndLine = sym.File.Lines().Line(max(sym.Span.End-1, sym.Span.Start))
	}
	return s
}

// label names a symbol with its place: "Store.Get (store/store.go:41)".
func label(sym lang.Symbol) string {
	if sym.File == nil {
		_, container, _ := sym.ID.Split()
		return fmt.Sprintf("%s (%s)", sym.ID.Display(), container)
	}
	return fmt.Sprintf("%s (%s:%d)", nameOf(sym), sym.File.Path, sym.Line())
}

// Envelope is what every answer says of its own limits.
type Envelope struct {
	// Total counts the items on all pages.
	Total    int        `json:"total"`
	Complete bool       `json:"complete"`
	Gaps     []fact.Gap `json:"gaps"`
	// Next is the cursor of the next page, or empty.
	Next string `json:"next"`

	text string
}

// envelopeOf must be called after all that the answer reads from the graph.
func envelopeOf(g *query.Graph, total int) Envelope {
	gaps := g.Gaps()
	return Envelope{Total: total, Complete: len(gaps) == 0, Gaps: gaps}
}

// Text returns the answer for people and agents.
func (e *Envelope) Text() string { return e.text }

func (e *Envelope) isComplete() bool { return e.Complete }

func (e *Envelope) setPage(p page) { e.Next, e.text = p.next, p.text }

// verdict is the word that ends an answer's first line.
func (e *Envelope) verdict() string {
	if e.Complete {
		return "complete"
	}
	return "INCOMPLETE"
}

// gapLines gives each cause once, with the first of its files.
func (e *Envelope) gapLines() string {
	const mostReasons, mostPaths, longestReason = 4, 3, 400
	var reasons []string
	paths := map[string][]string{}
	for _, gap := range e.Gaps {
		if paths[gap.Reason] == nil {
			reasons = append(reasons, gap.Reason)
		}
		paths[gap.Reason] = append(paths[gap.Reason], inRepo(gap.Repo, gap.Path))
	}
	var b strings.Builder
	for i, reason := range reasons {
		if i == mostReasons {
			fmt.Fprintf(&b, "gap: %s, listed with --json\n", phrase.Count(len(reasons)-i, "more cause"))
			break
		}
		fmt.Fprintf(&b, "gap: %s: %s\n", phrase.FirstOf(paths[reason], mostPaths), shorten(reason, longestReason))
	}
	return b.String()
}

// inRepo puts a repository's name, if there is one, before a text.
func inRepo(repo, text string) string {
	if repo == "" {
		return text
	}
	return strings.TrimSpace("[" + repo + "] " + text)
}

// symbol returns the symbol that an argument names.
func (c *Call) symbol(g *query.Graph, argument string) (lang.Symbol, error) {
	text := strings.TrimSpace(c.Args.String(argument))
	if c.Engine != nil {
		text = c.Engine.Tree.Relative(text)
	}
	return g.Lookup(text)
}
