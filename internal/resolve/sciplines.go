package resolve

import (
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
)

// lineEnds holds the indexers for which more than "\n" ends a line. Each replacer puts
// "\n" for such an end, and moves no other byte.
var lineEnds = map[string]*strings.Replacer{
	"scip-typescript": strings.NewReplacer("\r\n", "\r\n", "\r", "\n", "\u2028", "  \n", "\u2029", "  \n"),
	"scip-python":     strings.NewReplacer("\r\n", "\r\n", "\r", "\n"),
	"scip-java":       strings.NewReplacer("\r\n", "\r\n", "\r", "\n"),
}

// linesOf returns a file's lines as the indexer counted them. By any other count a site
// could be given the meaning of the name above it.
func (s *SCIP) linesOf(f *fact.File) *fact.Lines {
	if s.lineEnds == nil {
		return f.Lines()
	}
	key := [2]string{f.Path, f.Hash}
	known, ok := s.lines.Load(key)
	if !ok {
		var lines *fact.Lines
		if text := s.lineEnds.Replace(f.Source); text != f.Source {
			lines = fact.NewLines(text)
		}
		known, _ = s.lines.LoadOrStore(key, lines)
	}
	if lines := known.(*fact.Lines); lines != nil {
		return lines
	}
	return f.Lines()
}
