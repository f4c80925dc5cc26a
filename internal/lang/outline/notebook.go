package outline

import (
	"encoding/json"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
)

// notebooks is Jupyter's files, which are JSON. Only the words of their code cells are sites.
func notebooks() lang.Language {
	return &language{name: "notebook", extensions: []string{".ipynb"}, level: lang.Text, extract: func(f *fact.File) {
		var notebook struct {
			Cells []struct {
				Type   string          `json:"cell_type"`
				Source json.RawMessage `json:"source"`
			} `json:"cells"`
		}
		// With its escapes blanked, a string's words stand where they do in the file.
		text := escape().ReplaceAllStringFunc(f.Source, func(s string) string { return strings.Repeat(" ", len(s)) })
		if json.Unmarshal([]byte(f.Source), &notebook) != nil {
			addWords(f, text, fact.NewSpan(0, len(text)))
			return
		}
		at := 0
		for _, cell := range notebook.Cells {
			// The same text may come earlier, as an output. The search for the key keeps it apart.
			at += max(strings.Index(f.Source[at:], `"source"`), 0)
			at += max(strings.Index(f.Source[at:], string(cell.Source)), 0)
			end := min(at+len(cell.Source), len(text))
			if cell.Type == "code" {
				addWords(f, text, fact.NewSpan(at, end))
			}
			at = end
		}
	}}
}

var escape = tags.Pattern(`\\(?:u[0-9a-fA-F]{4}|.)`)

func addWords(f *fact.File, text string, in fact.Span) {
	for word := range tags.Words(text, in) {
		if s := tags.SiteAt(f, word); s.Is(fact.Member) || !keywords()[s.Name] {
			f.Sites = append(f.Sites, s)
		}
	}
}
