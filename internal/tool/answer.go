package tool

import (
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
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
			fmt.Fprintf(&b, "gap: %s, listed with --json\n", count(len(reasons)-i, "more cause"))
			break
		}
		fmt.Fprintf(&b, "gap: %s: %s\n", firstOf(paths[reason], mostPaths), shorten(reason, longestReason))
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

// firstOf lists the first few items, and counts the rest.
func firstOf(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// count returns "1 call" or "2 calls".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// shorten puts a text on one line of about the given number of bytes. It keeps
// both ends, since a message's remedy comes last.
func shorten(text string, most int) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) <= most {
		return text
	}
	return text[:runeStart(text, most/2)] + "…" + text[runeStart(text, len(text)-most/2):]
}

func runeStart(text string, i int) int {
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}

// excerpt returns the line of a span without its indentation, cut around the span if it is long.
func excerpt(f *fact.File, at fact.Span, most int) string {
	line := f.Lines().Span(f.Lines().Line(at.Start))
	whole := f.Text(line)
	text := strings.TrimLeft(whole, " \t")
	start := at.Start - line.Start - (len(whole) - len(text))
	if text = strings.TrimRight(text, " \t"); len(text) <= most {
		return text
	}
	from := runeStart(text, max(0, min(start-most/3, len(text)-most)))
	to := runeStart(text, min(len(text), from+most))
	cut := text[from:to]
	if from > 0 {
		cut = "…" + cut
	}
	if to < len(text) {
		cut += "…"
	}
	return cut
}

// relative turns a path that a user gave into one from the root.
func (c *Call) relative(given string) (string, error) {
	clean := path.Clean(strings.ReplaceAll(given, `\`, "/"))
	if c.Engine != nil {
		clean = path.Clean(c.Engine.Tree.Relative(clean))
	}
	if path.IsAbs(clean) || clean == ".." || strings.HasPrefix(clean, "../") {
		return "", Usagef("%s is outside the repository; give a path from its root", given)
	}
	return clean, nil
}

// isUnder reports whether a path is a folder or file, or inside it.
func isUnder(path, folder string) bool {
	return folder == "." || strings.HasPrefix(path, folder) && (len(path) == len(folder) || path[len(folder)] == '/')
}

// scope returns the folder or file that the call's "in" names; "." without one.
func (c *Call) scope(g *query.Graph) (string, error) {
	return c.place(g, c.Args.String("in"))
}

// place returns the folder or file that a path or a sub-project's name stands for.
func (c *Call) place(g *query.Graph, given string) (string, error) {
	in, err := c.relative(given)
	if err != nil || in == "." {
		return in, err
	}
	for _, e := range g.Entries() {
		if isUnder(e.Path, in) {
			return in, nil
		}
	}
	if c.Engine != nil {
		for _, s := range c.Engine.Surveys() {
			for _, p := range s.Projects {
				if p.Name == given {
					return p.Root, nil
				}
			}
		}
		for _, file := range c.Engine.Tree.Files() {
			if isUnder(file, in) {
				return in, nil
			}
		}
	}
	return "", Usagef("%q is no folder, file or sub-project here; give a path from the root", given)
}

// symbol returns the symbol that an argument names.
func (c *Call) symbol(g *query.Graph, argument string) (lang.Symbol, error) {
	text := strings.TrimSpace(c.Args.String(argument))
	if c.Engine != nil {
		text = c.Engine.Tree.Relative(text)
	}
	return g.Lookup(text)
}
