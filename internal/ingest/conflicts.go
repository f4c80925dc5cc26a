package ingest

import (
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

var conflictMarker = regexp.MustCompile(`(?m)^(?:[<|>]{7}(?: [^\r\n]*)?|={7})\r?$`)

// bothSides returns what a file that did not parse says without the markers of its merge
// conflicts, at which parsers lose their way. The file stays broken, and so a gap.
func bothSides(layout lang.Layout, f *fact.File) *fact.File {
	if len(f.Broken) == 0 {
		return f
	}
	first := conflictMarker.FindStringIndex(f.Source)
	if first == nil {
		return f
	}
	masked := conflictMarker.ReplaceAllStringFunc(f.Source, func(marker string) string { return strings.Repeat(" ", len(marker)) })
	both := &fact.File{Path: f.Path, Language: f.Language, Extractor: f.Extractor, Place: f.Place, Source: masked, Hash: f.Hash}
	layout.Extract(both)
	if len(both.Broken) == 0 {
		both.Broken = fact.Spans{fact.NewSpan(first[0], first[1])}
	}
	// A compiler sees less of it than this, so the surface tells nothing of what other files mean.
	both.Source, both.Surface = f.Source, ""
	return both
}
