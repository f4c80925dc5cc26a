package tool

import (
	"strings"
	"unicode/utf8"

	"github.com/sextant-nav/sextant/index/fact"
)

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
