package assemble

import (
	"bytes"
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/scipimport"
)

// NoSource is the gap of every answer from an index that was made without its source.
const NoSource = "the server has this commit's SCIP index but not its source, so calls can't be told from references, " +
	"and those through interfaces are missed; register the repository's git remote, or upload with `scip-index --server`"

const noParser = "Sextant has no parser for this file, so calls can't be told from references, and those through interfaces are missed"

// outline makes a file's facts from its SCIP document alone. Every reference to a
// function counts as a call. It returns nil for a file that the source lacks.
func (a *assembly) outline(d *document) *fact.File {
	f := &fact.File{Path: d.path, Place: fact.Place{Project: path.Clean(d.index.Root)}, Source: d.Text, Unverified: NoSource}
	if l := languageOf(d.path); l != nil {
		f.Language = l.Name()
	} else {
		f.Language = strings.Join(strings.Fields(strings.ToLower(cmp.Or(d.Language, strings.TrimPrefix(path.Ext(d.path), "."), "unknown"))), "-")
	}
	if a.Source != "" {
		text, err := os.ReadFile(filepath.Join(a.Source, d.path))
		if err != nil {
			return nil
		}
		f.Source, f.Unverified = string(config.DecodeText(text)), noParser
	}
	if f.Source == "" {
		f.Source = sketch(d, f.Language)
	}
	if f.Source == "" && len(d.Occurrences) > 0 || len(f.Source) > ingest.MaxSourceSize {
		f.Source, f.Skipped = "", "larger than 16 MiB, so not read"
	}
	f.Hash = fact.Hash(f.Source)
	for _, o := range d.Occurrences {
		span, ok := d.span(f, o.Range)
		if sym := d.index.symbol(o.Symbol, f.Language); !ok || span.Empty() || sym.id == "" {
			continue
		} else if o.Definition {
			f.Decls = append(f.Decls, declaration(f, d, o, sym, span))
		} else {
			addUse(f, sym, span)
		}
	}
	f.Arrange()
	return f
}

func declaration(f *fact.File, d *document, o scipimport.Occurrence, sym symbol, name fact.Span) fact.Decl {
	decl := fact.Decl{ID: sym.id, Name: sym.name, Kind: sym.kind, Owner: sym.owner, Span: name, NameSpan: name, Flags: fact.Exported}
	if whole, ok := d.span(f, o.Enclosing); ok && whole.Covers(name) {
		decl.Span = whole
	}
	return decl
}

func addUse(f *fact.File, sym symbol, at fact.Span) {
	role := fact.RoleValue
	if sym.kind.IsCode() {
		role = fact.RoleCall
	} else if sym.kind.IsType() {
		role = fact.RoleType
	}
	if n := len(f.Sites); n == 0 || f.Sites[n-1].Start != at.Start {
		f.Sites = append(f.Sites, fact.Site{Span: at, Name: sym.name, Role: role, Meaning: fact.Meaning{State: fact.Resolved}})
	}
	if site := &f.Sites[len(f.Sites)-1]; !site.Means(sym.id) {
		site.Targets = append(site.Targets, fact.Target{ID: sym.id, Path: sym.definedIn})
		slices.SortFunc(site.Targets, func(a, b fact.Target) int { return cmp.Compare(a.ID, b.ID) })
	}
}

// sketch stands in for a document's text: blank, but for the names at their places.
// It is in ASCII, so that columns are the same in every encoding, and empty if it
// would be too large.
func sketch(d *document, language string) string {
	widths, size := map[int32]int32{}, 0
	lines := 0
	for _, o := range d.Occurrences {
		for _, r := range []scipimport.Range{o.Range, o.Enclosing} {
			for _, end := range [][2]int32{{r.StartLine, r.StartChar}, {r.EndLine, r.EndChar}} {
				lines = max(lines, int(end[0])+1)
				if wider := end[1] - widths[end[0]]; wider > 0 {
					widths[end[0]], size = end[1], size+int(wider)
				}
			}
		}
	}
	if size+lines > ingest.MaxSourceSize {
		return ""
	}
	text, starts := bytes.Repeat([]byte{' '}, size+lines), make([]int32, lines+1)
	for line := range int32(lines) {
		starts[line+1] = starts[line] + widths[line] + 1
		text[starts[line+1]-1] = '\n'
	}
	for _, o := range d.Occurrences {
		if r := o.Range; r.StartLine == r.EndLine {
			copy(text[starts[r.StartLine]:][r.StartChar:r.EndChar], strings.Map(func(c rune) rune {
				if c <= ' ' || c > '~' {
					return '_'
				}
				return c
			}, d.index.symbol(o.Symbol, language).name))
		}
	}
	return string(text)
}
