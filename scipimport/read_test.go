package scipimport

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/scip-code/scip/bindings/go/scip"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

func encode(t testing.TB, tool string, documents ...*scip.Document) []byte {
	data, err := proto.Marshal(&scip.Index{
		Metadata:  &scip.Metadata{ToolInfo: &scip.ToolInfo{Name: tool, Version: "1"}, ProjectRoot: "file:///my%20shop/"},
		Documents: documents,
	})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func compress(t testing.TB, data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write(data)
	if err = errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// untidy is an index with every irregularity that Parse smooths out.
func untidy(t testing.TB) []byte {
	typed := &scip.Occurrence{Symbol: "B", SymbolRoles: int32(scip.SymbolRole_Definition)}
	typed.SetSourceRange(scip.NewRangeUnchecked([]int32{1, 5, 6}))
	typed.SetEnclosingSourceRange(scip.NewRangeUnchecked([]int32{1, 0, 3, 1}))
	implements := func(symbol string) []*scip.SymbolInformation {
		return []*scip.SymbolInformation{{Symbol: "B", DisplayName: "b", Relationships: []*scip.Relationship{
			{Symbol: symbol, IsImplementation: true}, {Symbol: "merely related", IsReference: true},
		}}}
	}
	return encode(t, "scip-go",
		&scip.Document{RelativePath: "./a/x.go", Symbols: implements("J"), Occurrences: []*scip.Occurrence{
			{Symbol: "C", Range: []int32{2, 1, 2, 4}}, {Symbol: "B", Range: []int32{1, 5, 6}},
			{Range: []int32{0, 0, 7}}, {Symbol: "short", Range: []int32{1}}, {Symbol: "negative", Range: []int32{-1, 0, 1}},
		}},
		&scip.Document{RelativePath: "../cache/y.go"},
		&scip.Document{RelativePath: "/my shopping/z.go"},
		&scip.Document{RelativePath: `a\x.go`, Language: "go", Symbols: implements("I"), Occurrences: []*scip.Occurrence{typed}},
		&scip.Document{RelativePath: "/my shop/b.go", PositionEncoding: scip.PositionEncoding_UTF32CodeUnitOffsetFromLineStart},
	)
}

func TestNormalises(t *testing.T) {
	want := &Index{
		Tool: "scip-go", ToolVersion: "1", ProjectRoot: "/my shop",
		Outside: []string{"../cache/y.go", "/my shopping/z.go"},
		Documents: []*Document{{
			Path: "a/x.go", Language: "go", Encoding: UTF8,
			Occurrences: []Occurrence{
				{Range: Range{1, 5, 1, 6}, Enclosing: Range{1, 0, 3, 1}, Symbol: "B", Definition: true},
				{Range: Range{2, 1, 2, 4}, Symbol: "C"},
			},
			Symbols: []SymbolInfo{{Symbol: "B", DisplayName: "b", Implements: []string{"I", "J"}}},
		}, {Path: "b.go", Encoding: UTF32}},
	}
	laterField := protowire.AppendBytes(protowire.AppendTag(untidy(t), 9, protowire.BytesType), []byte("new"))
	for name, data := range map[string][]byte{"plain": untidy(t), "gzip": compress(t, untidy(t)), "later field": laterField} {
		got, err := Parse(bytes.NewReader(data))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestUnsetEncodingDependsOnTheIndexer(t *testing.T) {
	for tool, want := range map[string]Encoding{"scip-go": UTF8, "rust-analyzer": UTF8, "scip-typescript": UTF16} {
		index, err := Parse(bytes.NewReader(encode(t, tool, &scip.Document{RelativePath: "a"})))
		if err != nil || index.Documents[0].Encoding != want {
			t.Errorf("%s: got %+v, %v", tool, index, err)
		}
	}
}

func TestRefusesBadInput(t *testing.T) {
	whole := untidy(t)
	zipped := compress(t, whole)
	for name, test := range map[string]struct {
		data []byte
		want error
	}{
		"empty":          {nil, ErrEmpty},
		"empty gzip":     {compress(t, nil), ErrEmpty},
		"no documents":   {encode(t, "scip-go"), ErrEmpty},
		"cut":            {whole[:len(whole)-1], ErrTruncated},
		"cut after tag":  {whole[:1], ErrTruncated},
		"cut gzip":       {zipped[:len(zipped)-4], ErrTruncated},
		"JSON":           {[]byte(`{"metadata": {}}`), ErrMalformed},
		"text":           {[]byte("\n\x05hello, world"), ErrMalformed},
		"no metadata":    {[]byte("\x12\x03\x0a\x01a"), ErrMalformed},
		"immense length": {protowire.AppendVarint([]byte{0x12}, 1<<63), ErrTooLarge},
	} {
		file := filepath.Join(t.TempDir(), "index.scip")
		if err := os.WriteFile(file, test.data, 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(file); !errors.Is(err, test.want) || !strings.Contains(err.Error(), file) {
			t.Errorf("%s: got %v, want %v with the file's name", name, err, test.want)
		}
	}
	if _, err := parse(bytes.NewReader(zipped), uint64(len(whole)-10)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("the limit must apply after decompression: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(untidy(f))
	f.Add(compress(f, untidy(f)))
	f.Fuzz(func(t *testing.T, data []byte) {
		index, err := Parse(bytes.NewReader(data))
		if err != nil {
			return
		}
		for _, doc := range index.Documents {
			sorted := slices.IsSortedFunc(doc.Occurrences, func(a, b Occurrence) int { return a.Range.Compare(b.Range) })
			if !filepath.IsLocal(doc.Path) || doc.Encoding == 0 || !sorted {
				t.Errorf("not normalised: %+v", doc)
			}
		}
	})
}
