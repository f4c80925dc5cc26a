package resolve

import (
	"context"
	"iter"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"sort"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/lspclient"
	"github.com/sextant-nav/sextant/scipimport"
)

// SCIP is a SCIP index laid over a tree.
type SCIP struct {
	// documents are by path from the tree's root.
	documents   map[string]*scipimport.Document
	definitions map[definitionKey][]definition
	// stale holds the documents that don't fit their files.
	stale map[string]bool
	// lineEnds is the indexer's, if it has any, and lines caches what follows from it.
	lineEnds *strings.Replacer
	lines    sync.Map
}

// definitionKey has a path only for a symbol that is local to a document.
type definitionKey struct{ symbol, path string }

type definition struct {
	path string
	at   scipimport.Range
}

func keyOf(symbol, path string) definitionKey {
	if strings.HasPrefix(symbol, "local ") {
		return definitionKey{symbol, path}
	}
	return definitionKey{symbol: symbol}
}

// NewSCIP lays an index over a tree; its paths start at the folder root.
func NewSCIP(ix *scipimport.Index, root string) *SCIP {
	s := &SCIP{documents: map[string]*scipimport.Document{}, definitions: map[definitionKey][]definition{}, stale: map[string]bool{}}
	s.lineEnds = lineEnds[ix.Tool]
	for _, doc := range ix.Documents {
		at := path.Join(root, doc.Path)
		s.documents[at] = doc
		for _, o := range doc.Occurrences {
			if o.Definition {
				key := keyOf(o.Symbol, at)
				s.definitions[key] = append(s.definitions[key], definition{at, o.Range})
			}
		}
	}
	return s
}

// Covers reports whether the index has a document for the file that fits it.
func (s *SCIP) Covers(path string) bool { return s.documents[path] != nil && !s.stale[path] }

// Resolve returns an answer for each question whose file the index covers. Sites
// that the index cannot speak for get no verdict.
func (s *SCIP) Resolve(ctx context.Context, view View, questions []Question) ([]Answer, error) {
	session := &scipSession{View: view, index: s}
	answers := make([]Answer, 0, len(questions))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, q := range questions {
		if !s.Covers(q.File.Path) {
			continue
		}
		a := Answer{File: q.File, Verdicts: make(map[int]lang.Verdict, len(q.Sites)), First: map[int]lang.Verdict{}}
		answers = append(answers, a)
		workers.Go(func() error { return session.answer(ctx, q, a) })
	}
	return answers, workers.Wait()
}

// scipSession is a [lang.Session] on an index.
type scipSession struct {
	View
	index *SCIP
}

func (s *scipSession) answer(ctx context.Context, q Question, a Answer) error {
	for _, i := range q.Sites {
		site := &q.File.Sites[i]
		landings, ok := s.landings(q.File, site.Start)
		if !ok {
			continue
		}
		v, err := interpret(ctx, s.Compiler, s, q.File, site, landings)
		if err != nil {
			return err
		}
		// An index knows one build, and such a site means something in several.
		if len(s.Compiler.Workspaces(s.View, q.File, site)) <= 1 {
			a.Verdicts[i] = v
		} else if v.State == fact.Resolved && !v.Provisional {
			a.First[i] = v
		}
	}
	maps.DeleteFunc(a.Verdicts, func(_ int, v lang.Verdict) bool { return v.State == fact.Pending })
	return ctx.Err()
}

// landings returns where the name at an offset is defined, or false if that is
// in a document that does not fit.
func (s *scipSession) landings(f *fact.File, offset int) ([]lang.Landing, bool) {
	var landings []lang.Landing
	for o := range s.occurrences(f, offset) {
		definitions := s.index.definitions[keyOf(o.Symbol, f.Path)]
		if len(definitions) == 0 {
			landings = append(landings, lang.Landing{Foreign: true, Symbol: o.Symbol})
		}
		for _, d := range definitions {
			if s.index.stale[d.path] {
				return nil, false
			}
			l := s.landing(filepath.Join(s.Root, d.path))
			l.Symbol = o.Symbol
			if l.File != nil {
				l.Span, _ = spanOf(s.index.linesOf(l.File), s.index.documents[d.path], d.at)
			}
			landings = append(landings, l)
		}
	}
	return landings, true
}

// occurrences yields those of the name at an offset.
func (s *scipSession) occurrences(f *fact.File, offset int) iter.Seq[*scipimport.Occurrence] {
	return func(yield func(*scipimport.Occurrence) bool) {
		doc := s.index.documents[f.Path]
		if doc == nil {
			return
		}
		line, column := s.index.linesOf(f).Position(offset, unitOf(doc))
		before := scipimport.Range{StartLine: int32(line - 1), StartChar: int32(column - 2)}
		first := sort.Search(len(doc.Occurrences), func(i int) bool { return doc.Occurrences[i].Range.Compare(before) >= 0 })
		for i := first; i < len(doc.Occurrences); i++ {
			o := &doc.Occurrences[i]
			if o.Range.StartLine > before.StartLine || o.Range.StartChar > int32(column-1) {
				return
			}
			if startsAt(f, o.Range, offset, int32(column-1)) && !yield(o) {
				return
			}
		}
	}
}

func (s *scipSession) Indexed(f *fact.File, offset int) bool {
	for range s.occurrences(f, offset) {
		return true
	}
	return false
}

// startsAt reports whether a range on the offset's line starts at the offset, or
// at the quote before it, as for obj["name"].
func startsAt(f *fact.File, r scipimport.Range, offset int, column int32) bool {
	return r.StartChar == column ||
		r.StartChar == column-1 && strings.ContainsRune("\"'`", rune(f.Source[offset-1]))
}

func unitOf(doc *scipimport.Document) fact.Unit {
	switch doc.Encoding {
	case scipimport.UTF8:
		return fact.Bytes
	case scipimport.UTF16:
		return fact.UTF16
	}
	return fact.Characters
}

// spanOf converts a range, and reports whether the file has it.
func spanOf(lines *fact.Lines, doc *scipimport.Document, r scipimport.Range) (fact.Span, bool) {
	start, hasStart := lines.Offset(int(r.StartLine)+1, int(r.StartChar)+1, unitOf(doc))
	end, hasEnd := lines.Offset(int(r.EndLine)+1, int(r.EndChar)+1, unitOf(doc))
	return fact.NewSpan(start, max(start, end)), hasStart && hasEnd
}

func (s *scipSession) Client() *lspclient.Client { return nil }
func (s *scipSession) Trouble() string           { return "" }

func (s *scipSession) Land(at lspclient.Location) lang.Landing { return s.landing(at.Path) }

func (s *scipSession) Definition(_ context.Context, f *fact.File, offset int) ([]lang.Landing, error) {
	landings, _ := s.landings(f, offset)
	return landings, nil
}
