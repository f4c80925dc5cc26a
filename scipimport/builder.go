package scipimport

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/scip-code/scip/bindings/go/scip"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// A builder normalises the entries of an index as they arrive, in any order.
type builder struct {
	index       Index
	hasMetadata bool
	documents   map[string]*Document // by path as written
	symbols     map[string]string

	// Reused between entries, so that a document never exists as a tree of messages.
	occurrence  scip.Occurrence
	occurrences []Occurrence
}

var unmarshal = proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal

func newBuilder() *builder {
	return &builder{documents: map[string]*Document{}, symbols: map[string]string{}}
}

func (b *builder) add(field protowire.Number, message []byte) (err error) {
	switch field {
	case metadataField:
		return b.addMetadata(message)
	case documentField:
		return b.addDocument(message)
	case externalField:
		b.index.External, err = b.appendSymbol(b.index.External, message)
	}
	return err
}

func (b *builder) addMetadata(message []byte) error {
	var metadata scip.Metadata
	if err := unmarshal(message, &metadata); err != nil || b.hasMetadata {
		return err
	}
	b.hasMetadata = true
	b.index.Tool, b.index.ToolVersion = metadata.GetToolInfo().GetName(), metadata.GetToolInfo().GetVersion()
	b.index.ProjectRoot = localPath(metadata.ProjectRoot)
	return nil
}

// Field numbers of SCIP's Document message.
const (
	pathField       = 1
	occurrenceField = 2
	symbolField     = 3
	languageField   = 4
	textField       = 5
	encodingField   = 6
)

var encodings = map[scip.PositionEncoding]Encoding{
	scip.PositionEncoding_UTF8CodeUnitOffsetFromLineStart:  UTF8,
	scip.PositionEncoding_UTF16CodeUnitOffsetFromLineStart: UTF16,
	scip.PositionEncoding_UTF32CodeUnitOffsetFromLineStart: UTF32,
}

func (b *builder) addDocument(message []byte) (err error) {
	doc := &Document{}
	b.occurrences = b.occurrences[:0]
	for len(message) > 0 && err == nil {
		field, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return protowire.ParseError(length)
		}
		_, _, tagLength := protowire.ConsumeTag(message)
		value := message[tagLength:length]
		message = message[length:]

		if field == encodingField && kind == protowire.VarintType {
			number, _ := protowire.ConsumeVarint(value)
			doc.Encoding = encodings[scip.PositionEncoding(number)]
		}
		if kind != protowire.BytesType {
			continue
		}
		switch value, _ = protowire.ConsumeBytes(value); field {
		case pathField:
			doc.Path = string(value)
		case languageField:
			doc.Language = string(value)
		case textField:
			doc.Text = string(value)
		case occurrenceField:
			err = b.addOccurrence(value)
		case symbolField:
			doc.Symbols, err = b.appendSymbol(doc.Symbols, value)
		}
	}
	doc.Occurrences = append(doc.Occurrences, b.occurrences...)
	merge(b.documents, doc)
	return err
}

func (b *builder) addOccurrence(message []byte) error {
	o := &b.occurrence
	if err := unmarshal(message, o); err != nil {
		return err
	}
	span, ok := newRange(o.SourceRange())
	if !ok || o.Symbol == "" {
		return nil // it only colours syntax or carries a diagnostic
	}
	enclosing, _ := newRange(o.EnclosingSourceRange())
	b.occurrences = append(b.occurrences, Occurrence{
		Range: span, Enclosing: enclosing, Symbol: b.intern(o.Symbol), Definition: scip.SymbolRole_Definition.Matches(o),
	})
	return nil
}

func newRange(r scip.Range, present bool) (Range, bool) {
	if !present || r.Validate() != nil {
		return Range{}, false
	}
	return Range{r.Start.Line, r.Start.Character, r.End.Line, r.End.Character}, true
}

func (b *builder) appendSymbol(infos []SymbolInfo, message []byte) ([]SymbolInfo, error) {
	var symbol scip.SymbolInformation
	if err := unmarshal(message, &symbol); err != nil || symbol.Symbol == "" {
		return infos, err
	}
	info := SymbolInfo{Symbol: b.intern(symbol.Symbol), DisplayName: symbol.DisplayName}
	for _, relationship := range symbol.Relationships {
		if relationship.IsImplementation && relationship.Symbol != "" {
			info.Implements = append(info.Implements, b.intern(relationship.Symbol))
		}
	}
	return append(infos, info), nil
}

func (b *builder) intern(symbol string) string {
	if held, ok := b.symbols[symbol]; ok {
		return held
	}
	b.symbols[symbol] = symbol
	return symbol
}

// merge adds doc to documents. A file that belongs to several projects or build targets is indexed
// once for each.
func merge(documents map[string]*Document, doc *Document) {
	first := documents[doc.Path]
	if first == nil {
		documents[doc.Path] = doc
		return
	}
	first.Language, first.Text = cmp.Or(first.Language, doc.Language), cmp.Or(first.Text, doc.Text)
	first.Encoding = cmp.Or(first.Encoding, doc.Encoding)
	first.Occurrences = append(first.Occurrences, doc.Occurrences...)
	first.Symbols = append(first.Symbols, doc.Symbols...)
}

// finish does what has to wait for the metadata and for all copies of a document.
func (b *builder) finish() (*Index, error) {
	switch {
	case !b.hasMetadata:
		return nil, fmt.Errorf("%w: it has no metadata", ErrMalformed)
	case len(b.documents) == 0:
		return nil, fmt.Errorf("%w: it has no documents; run the indexer again and check its output", ErrEmpty)
	}
	index := b.index
	inside := map[string]*Document{}
	for _, written := range slices.Sorted(maps.Keys(b.documents)) {
		doc, ok := b.documents[written], false
		if doc.Path, ok = relativePath(index.ProjectRoot, written); ok {
			merge(inside, doc)
		} else {
			index.Outside = append(index.Outside, written)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(inside)) {
		doc := inside[path]
		doc.Encoding = cmp.Or(doc.Encoding, DefaultEncoding(index.Tool))
		doc.Occurrences, doc.Symbols = sortOccurrences(doc.Occurrences), sortSymbols(doc.Symbols)
		index.Documents = append(index.Documents, doc)
	}
	index.External = sortSymbols(index.External)
	return &index, nil
}

// sortOccurrences also folds the repeats of a symbol at one place into one occurrence.
func sortOccurrences(all []Occurrence) []Occurrence {
	order := func(a, b Occurrence) int {
		if c := a.Range.Compare(b.Range); c != 0 {
			return c
		}
		return strings.Compare(a.Symbol, b.Symbol)
	}
	return fold(all, order, func(kept *Occurrence, repeat Occurrence) {
		kept.Definition = kept.Definition || repeat.Definition
		kept.Enclosing = cmp.Or(kept.Enclosing, repeat.Enclosing)
	})
}

func sortSymbols(all []SymbolInfo) []SymbolInfo {
	order := func(a, b SymbolInfo) int { return strings.Compare(a.Symbol, b.Symbol) }
	all = fold(all, order, func(kept *SymbolInfo, repeat SymbolInfo) {
		kept.DisplayName = cmp.Or(kept.DisplayName, repeat.DisplayName)
		kept.Implements = append(kept.Implements, repeat.Implements...)
	})
	for i := range all {
		slices.Sort(all[i].Implements)
		all[i].Implements = slices.Compact(all[i].Implements)
	}
	return all
}

// fold sorts items in place, and joins each run of equal ones into its first.
func fold[T any](items []T, order func(a, b T) int, join func(kept *T, repeat T)) []T {
	slices.SortFunc(items, order)
	kept := items[:0]
	for _, item := range items {
		if last := len(kept) - 1; last >= 0 && order(kept[last], item) == 0 {
			join(&kept[last], item)
		} else {
			kept = append(kept, item)
		}
	}
	return kept
}

// byteCounting are the indexers whose columns count bytes when a document doesn't say. The others
// run on JavaScript, the JVM or .NET, whose strings count UTF-16 units.
var byteCounting = []string{"scip-go", "rust-analyzer", "scip-clang", "scip-ruby"}

// DefaultEncoding returns the encoding that an indexer means when a document names none.
func DefaultEncoding(tool string) Encoding {
	if slices.Contains(byteCounting, tool) {
		return UTF8
	}
	return UTF16
}

// localPath turns a project root into a path. It should be a file URI, but not every indexer escapes it.
func localPath(root string) string {
	if rest, ok := strings.CutPrefix(root, "file:"); ok {
		root = strings.TrimPrefix(strings.TrimPrefix(rest, "//localhost"), "//")
		if unescaped, err := url.PathUnescape(root); err == nil {
			root = unescaped
		}
	}
	if root == "" {
		return ""
	}
	root = path.Clean(strings.ReplaceAll(root, `\`, "/"))
	if hasDrive(root[1:]) {
		return root[1:]
	}
	return root
}

// relativePath cleans a document's path, and reports whether it names something under root.
func relativePath(root, written string) (string, bool) {
	rel := path.Clean(strings.ReplaceAll(written, `\`, "/"))
	if root != "" && (path.IsAbs(rel) || hasDrive(rel)) {
		rel = strings.TrimPrefix(rel, strings.TrimSuffix(root, "/")+"/")
	}
	outside := path.IsAbs(rel) || hasDrive(rel) || rel == "." || rel == ".." || strings.HasPrefix(rel, "../")
	return rel, !outside && !strings.Contains(rel, "\x00")
}

// hasDrive reports whether p starts as an absolute path on Windows does.
func hasDrive(p string) bool { return len(p) > 2 && p[1:3] == ":/" }
