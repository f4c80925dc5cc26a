package publish

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/scip-code/scip/bindings/go/scip"
	"google.golang.org/protobuf/proto"

	"github.com/sextant-nav/sextant/internal/version"
	"github.com/sextant-nav/sextant/lspclient"
	"github.com/sextant-nav/sextant/scipimport"
)

// indexerName is how a merged index names its maker.
const indexerName = "scip-index"

// MergedSCIP gathers SCIP indexes into one whose paths start at the repository's
// root. It keeps all that the indexers said, also what Sextant has no use for.
type MergedSCIP struct {
	mu        sync.Mutex
	documents map[string]sourced
	external  map[string]*scip.SymbolInformation
}

// sourced is a document with the root of the index that it came from.
type sourced struct {
	*scip.Document
	root string
}

var encodings = map[scipimport.Encoding]scip.PositionEncoding{
	scipimport.UTF8:  scip.PositionEncoding_UTF8CodeUnitOffsetFromLineStart,
	scipimport.UTF16: scip.PositionEncoding_UTF16CodeUnitOffsetFromLineStart,
	scipimport.UTF32: scip.PositionEncoding_UTF32CodeUnitOffsetFromLineStart,
}

// add takes in a file that [scipimport] has accepted.
func (m *MergedSCIP) add(root, file string) error {
	data, err := readPlain(file)
	if err != nil {
		return err
	}
	var ix scip.Index
	if err := proto.Unmarshal(data, &ix); err != nil {
		return fmt.Errorf("reading %s: %w", file, err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.documents == nil {
		m.documents, m.external = map[string]sourced{}, map[string]*scip.SymbolInformation{}
	}
	for _, doc := range scip.FlattenDocuments(ix.Documents) {
		at := path.Join(root, filepath.ToSlash(doc.RelativePath))
		if !filepath.IsLocal(at) || path.IsAbs(doc.RelativePath) {
			continue
		}
		// An unset encoding means whatever the indexer uses, which a merged file no longer tells.
		doc.PositionEncoding = cmp.Or(doc.PositionEncoding, encodings[scipimport.DefaultEncoding(ix.GetMetadata().GetToolInfo().GetName())])
		doc.RelativePath = at
		// Of two indexes that have a file, the one of the nearer project knows it best.
		if other, ok := m.documents[at]; !ok || nearness(root, at) > nearness(other.root, at) {
			m.documents[at] = sourced{scip.CanonicalizeDocument(doc), root}
		}
	}
	for _, symbol := range ix.ExternalSymbols {
		m.external[symbol.Symbol] = symbol
	}
	return nil
}

func nearness(root, file string) int {
	if strings.HasPrefix(file, root+"/") {
		return len(root)
	}
	return 0
}

func readPlain(file string) ([]byte, error) {
	data, err := os.ReadFile(file)
	if err != nil || !bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		return data, err
	}
	z, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(z)
}

func (m *MergedSCIP) has(path string) bool { return m != nil && m.documents[path].Document != nil }

// Save writes the index of the checkout at root.
func (m *MergedSCIP) Save(file, root string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	f, err := os.Create(file)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(f)
	// Messages that follow each other merge, so no one of them need hold it all.
	write := func(part *scip.Index) {
		data, failed := proto.MarshalOptions{Deterministic: true}.Marshal(part)
		err = errors.Join(err, failed)
		_, _ = out.Write(data) // Flush reports it
	}
	write(&scip.Index{Metadata: &scip.Metadata{
		ToolInfo:    &scip.ToolInfo{Name: indexerName, Version: version.String()},
		ProjectRoot: lspclient.URI(root), TextDocumentEncoding: scip.TextEncoding_UTF8,
	}})
	for _, path := range slices.Sorted(maps.Keys(m.documents)) {
		write(&scip.Index{Documents: []*scip.Document{m.documents[path].Document}})
	}
	for _, symbol := range slices.Sorted(maps.Keys(m.external)) {
		write(&scip.Index{ExternalSymbols: []*scip.SymbolInformation{m.external[symbol]}})
	}
	return errors.Join(err, out.Flush(), f.Close())
}
