package tool

import (
	"fmt"
	"math"
	"sort"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// report is an answer of several sections that share a budget. Each gets the same
// room, and what a short one leaves goes to the others.
type report struct {
	// head is the first line and the gaps.
	head     string
	sections []section
	markdown bool
}

// section is one topic of a report.
type section struct {
	heading string
	// forms say the same at falling length. Only the last is ever cut.
	forms [][]string
	// shell is set when the lines are commands.
	shell bool
}

// add appends a section, unless it has no lines.
func (r *report) add(heading string, forms ...[]string) {
	if len(forms[0]) > 0 {
		r.sections = append(r.sections, section{heading: heading, forms: forms})
	}
}

// fit returns the report within a budget of tokens, or whole for a budget of 0.
func (r *report) fit(budget int) string {
	whole := r.render(math.MaxInt)
	if budget == 0 || Tokens(whole) <= budget {
		return whole
	}
	return r.render(sort.Search(budget, func(room int) bool { return Tokens(r.render(room+1)) > budget }))
}

func (r *report) render(room int) string {
	var b strings.Builder
	if r.markdown {
		first, gaps, _ := strings.Cut(r.head, "\n")
		fmt.Fprintf(&b, "### %s\n", escapeMarkdown(first))
		if gaps != "" {
			b.WriteString("\n" + fenced("text", gaps))
		}
	} else {
		b.WriteString(r.head)
	}
	for _, s := range r.sections {
		lines := s.within(room)
		switch {
		case !r.markdown:
			b.WriteString(s.heading + "\n  " + strings.Join(lines, "\n  ") + "\n")
		case s.shell:
			fmt.Fprintf(&b, "\n**%s**\n\n%s", escapeMarkdown(s.heading), fenced("sh", strings.Join(lines, "\n")+"\n"))
		default:
			fmt.Fprintf(&b, "\n**%s**\n\n%s", escapeMarkdown(s.heading), fenced("text", strings.Join(lines, "\n")+"\n"))
		}
	}
	return b.String()
}

// within returns the longest form that fits, or else the start of the shortest.
func (s section) within(room int) []string {
	fitting := 0
	for _, form := range s.forms {
		used := 0
		for fitting = 0; fitting < len(form); fitting++ {
			if used += Tokens(form[fitting]) + 2; used > room {
				break
			}
		}
		if fitting == len(form) {
			return form
		}
	}
	last := s.forms[len(s.forms)-1]
	mark := "…"
	if s.shell {
		mark = "#"
	}
	return append(last[:fitting:fitting], fmt.Sprintf("%s %s; --all shows them", mark, phrase.Count(len(last)-fitting, "more line")))
}

// fenced puts a text in a code block that nothing in it can close.
func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + text + fence + "\n"
}

var escapeMarkdown = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", "&", "&amp;", "~", `\~`, "@", "@&#8203;", "\n", " ",
).Replace

// wrapped joins items into lines of a length at which a cut loses little. Each starts with the lead.
func wrapped(lead, separator string, items []string) []string {
	const longest = 400
	var lines []string
	for _, item := range items {
		if n := len(lines) - 1; n >= 0 && len(lines[n])+len(item) <= longest {
			lines[n] += separator + item
		} else {
			lines = append(lines, lead+item)
		}
	}
	return lines
}

// grouped gives each key its lines, followed by its items.
func grouped(groups lang.Groups[string, string], after, separator string) []string {
	var lines []string
	for _, key := range groups.Keys {
		lines = append(lines, wrapped(key+after, separator, groups.Values[key])...)
	}
	return lines
}

// linesOf splits a text that ends with a newline.
func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// repository returns what a language may read of the call's target.
func (c *Call) repository(g *query.Graph) lang.Repository {
	if c.Engine == nil {
		return lang.WithoutCheckout(g.Stored)
	}
	return lang.Repository{Stored: g.Stored, Tree: c.Engine.Tree}
}

// refuseCursor is for answers that are summed up and have no pages.
func (c *Call) refuseCursor() error {
	if c.Args.String("cursor") != "" {
		return Usagef("this answer has no pages; for more, narrow it with --in, or pass --budget or --all")
	}
	return nil
}
