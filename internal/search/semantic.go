package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/model"
	"github.com/sextant-nav/sextant/internal/words"
)

const (
	// batchSize texts of longestText bytes are within every known endpoint's limits.
	batchSize    = 64
	longestText  = 1000
	queryTimeout = 5 * time.Second
	// rest is how long an endpoint that failed is left alone, so that searches stay quick.
	rest = 30 * time.Second
	// nearest is how many declarations an embedder puts forward.
	nearest = 50
)

// Semantic ranks declarations by an embedder. It embeds those of sources, not of
// tests or generated code, when a search first needs them, and keeps the vectors by
// the hash of their text. It is safe for concurrent use.
type Semantic struct {
	settings config.Embeddings
	dir      string
	// ctx ends at Close.
	ctx    context.Context
	cancel context.CancelFunc
	work   sync.WaitGroup

	mu      sync.Mutex
	file    vectorFile
	vectors map[textKey]vector
	// documents holds each file's documents, by the file's path and hash.
	documents map[[2]string][]document
	// filling is closed when the embedding that is under way ends; nil if none is.
	filling  chan struct{}
	failure  error
	failedAt time.Time
}

type document struct {
	Place
	key textKey
}

// NewSemantic returns a ranker that caches vectors in a folder. It sends nothing until it is asked.
func NewSemantic(settings config.Embeddings, dir string) *Semantic {
	s := &Semantic{settings: settings, dir: dir}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// Close stops embedding. What was embedded so far is kept.
func (s *Semantic) Close() {
	s.cancel()
	s.work.Wait()
}

// Near returns the declarations nearest a request's query, best first. Its error
// says why search must do without them this time. getenv finds the API key.
func (s *Semantic) Near(ctx context.Context, snapshot *index.Snapshot, r Request, getenv func(string) string) ([]Place, error) {
	matches, err := s.matches(ctx, snapshot, r, getenv)
	var places []Place
	for _, m := range matches {
		places = append(places, m.Place)
	}
	return places, err
}

// Cosines returns how near the declarations of [Semantic.Near] are. Unlike ranks,
// they can be compared between repositories.
func (s *Semantic) Cosines(ctx context.Context, snapshot *index.Snapshot, r Request, getenv func(string) string) ([]float64, error) {
	matches, err := s.matches(ctx, snapshot, r, getenv)
	var cosines []float64
	for _, m := range matches {
		cosines = append(cosines, m.score)
	}
	return cosines, err
}

func (s *Semantic) matches(ctx context.Context, snapshot *index.Snapshot, r Request, getenv func(string) string) ([]match, error) {
	embedder, err := model.NewEmbedder(s.settings, getenv)
	if err != nil {
		return nil, err
	}
	shared := roundOf(ctx)
	asked, err := shared.vector(r.Query, func() (vector, error) { return s.embedQuery(ctx, embedder, r.Query) })
	if err != nil {
		return nil, err
	}
	documents, done, err := s.prepare(snapshot, embedder, len(asked.values))
	if err != nil {
		return nil, err
	}
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
		case <-time.After(shared.left(time.Duration(cmp.Or(s.settings.WaitSeconds, 10)) * time.Second)):
		}
	}
	return s.rank(documents, asked, r.Keep)
}

func (s *Semantic) embedQuery(ctx context.Context, embedder *model.Embedder, text string) (vector, error) {
	s.mu.Lock()
	failure, isResting := s.failure, time.Since(s.failedAt) < rest
	s.mu.Unlock()
	if failure != nil && isResting {
		return vector{}, failure
	}
	limited, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	floats, err := embedder.Embed(limited, []string{cut(text)}, model.Query)
	if ctx.Err() == nil {
		err = s.note(err)
	}
	if err != nil {
		return vector{}, err
	}
	return quantize(floats[0]), nil
}

// note remembers how the last request to the endpoint went.
func (s *Semantic) note(err error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure, s.failedAt = nil, time.Now(); err != nil {
		s.failure = fmt.Errorf("the embedder failed: %w", err)
	}
	return s.failure
}

// prepare lists the snapshot's documents, and has those embedded that have no
// vector of the given length. done is nil if nothing is being embedded.
func (s *Semantic) prepare(snapshot *index.Snapshot, embedder *model.Embedder, length int) (all []document, done chan struct{}, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.vectors == nil {
		s.file = vectorFile(filepath.Join(s.dir, fact.Hash(embedder.Identity())))
		if s.vectors, err = s.file.read(); err != nil {
			return nil, nil, fmt.Errorf("reading the cached vectors: %w", err)
		}
	}
	current := map[[2]string][]document{}
	for _, e := range snapshot.Entries() {
		if e.Test || e.Generated {
			continue
		}
		version := [2]string{e.Path, fmt.Sprint(e.Hash, e.Extractor, e.Place.Container)}
		known, ok := s.documents[version]
		if !ok {
			known = documentsOf(snapshot.File(e.Path))
		}
		current[version], all = known, append(all, known...)
	}
	s.documents = current
	if s.filling != nil || s.ctx.Err() != nil {
		return all, s.filling, nil
	}
	missing := map[textKey]string{}
	for _, d := range all {
		if len(s.vectors[d.key].values) != length {
			if f := snapshot.File(d.Path); f != nil {
				missing[d.key] = textOf(lang.DeclOf(f, d.Decl))
			}
		}
	}
	if len(missing) > 0 {
		s.filling = make(chan struct{})
		s.work.Go(func() { s.fill(embedder, missing, all) })
	}
	return all, s.filling, nil
}

// fill embeds texts, and then drops the vectors that no document needs, if they are most.
func (s *Semantic) fill(embedder *model.Embedder, texts map[textKey]string, live []document) {
	// Texts of like length waste least when a server pads a batch.
	keys := slices.SortedFunc(maps.Keys(texts), func(a, b textKey) int { return len(texts[a]) - len(texts[b]) })
	var err error
	for batch := range slices.Chunk(keys, batchSize) {
		if err = s.embedBatch(embedder, batch, texts); err != nil {
			_ = s.note(err) // the next search reports it
			break
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	const spare = 4096 // what other branches may need again
	if err == nil && len(s.vectors) > 2*len(live)+spare {
		kept := make(map[textKey]vector, len(live))
		for _, d := range live {
			kept[d.key] = s.vectors[d.key]
		}
		if s.file.replace(kept) == nil { // if not, the old file still serves
			s.vectors = kept
		}
	}
	close(s.filling)
	s.filling = nil
}

func (s *Semantic) embedBatch(embedder *model.Embedder, keys []textKey, texts map[textKey]string) error {
	batch := make([]string, len(keys))
	for i, key := range keys {
		batch[i] = texts[key]
	}
	floats, err := embedder.Embed(s.ctx, batch, model.Document)
	if err != nil {
		return err
	}
	made := make(map[textKey]vector, len(keys))
	for i, key := range keys {
		made[key] = quantize(floats[i])
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.vectors, made)
	return s.file.add(made)
}

func (s *Semantic) rank(documents []document, asked vector, keep func(Place) bool) ([]match, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var matches []match
	embedded := 0
	for _, d := range documents {
		if v := s.vectors[d.key]; len(v.values) == len(asked.values) {
			if embedded++; keep == nil || keep(d.Place) {
				matches = append(matches, match{Place: d.Place, score: asked.cosine(v)})
			}
		}
	}
	// A few missing vectors, as after an edit, hardly change the order.
	if embedded < len(documents)*95/100 {
		return nil, cmp.Or(s.failure, fmt.Errorf("%d of %d declarations are embedded so far", embedded, len(documents)))
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.score, a.score) })
	return matches[:min(len(matches), nearest)], nil
}

// documentsOf returns the functions and types of a file, which may be nil.
func documentsOf(f *fact.File) []document {
	var documents []document
	for i := 0; f != nil && i < len(f.Decls); i++ {
		sym := lang.DeclOf(f, i)
		if (sym.Kind.IsCode() && sym.Body != 0 || sym.Kind.IsType()) && !sym.Is(fact.Local|fact.Closure) && !sym.IsTest() {
			documents = append(documents, document{Place{f.Path, i}, keyOf(textOf(sym))})
		}
	}
	return documents
}

// textOf returns what is embedded of a declaration. Its name is also given in
// words, for the models that were trained on prose.
func textOf(sym lang.Symbol) string {
	const longestDoc = 400
	var name []string
	for _, word := range words.Split(sym.ID.Display()) {
		name = append(name, strings.ToLower(word))
	}
	doc := strings.Join(strings.FieldsFunc(unquoted(sym.File.Text(sym.Doc)), func(r rune) bool { return strings.ContainsRune("/* \t\r\n", r) }), " ")
	code := sym.File.Source[sym.Span.Start:min(sym.Span.End, sym.Span.Start+4*longestText)]
	return cut(fmt.Sprintf("%s (%s)\n%s\n%s", strings.Join(name, " "), sym.File.Path, doc[:min(len(doc), longestDoc)], strings.Join(strings.Fields(code), " ")))
}

func cut(text string) string { return strings.ToValidUTF8(text[:min(len(text), longestText)], "") }
