package bundle

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/sextant-nav/sextant/index/fact"
)

func source(path, text string) *fact.File {
	return &fact.File{Path: path, Language: "go", Source: text, Hash: fact.Hash(text)}
}

func packed(t testing.TB, commit string, files ...*fact.File) (*Bundle, []byte) {
	t.Helper()
	b := &Bundle{Header: Header{Commit: commit}}
	for _, f := range files {
		if err := b.Add(f); err != nil {
			t.Fatal(err)
		}
	}
	return b, written(t, b)
}

func written(t testing.TB, b *Bundle) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := b.Write(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestEveryTruncationAndFlippedByteIsRefused(t *testing.T) {
	_, data := packed(t, "c", source("a.go", "package a"), source("caf\xe9.go", "package a"))
	if b, err := Read(bytes.NewReader(data), MaxExpandedSize); err != nil || b.File("a.go").Source != "package a" {
		t.Fatalf("the whole bundle: %v", err)
	}
	for i := 1; i < len(data); i++ {
		if _, err := Read(bytes.NewReader(data[:i]), MaxExpandedSize); !errors.Is(err, ErrDamaged) {
			t.Errorf("cut at %d: %v", i, err)
		}
		flipped := bytes.Clone(data)
		flipped[i] ^= 1
		if _, err := Read(bytes.NewReader(flipped), MaxExpandedSize); err == nil {
			t.Errorf("byte %d flipped: accepted", i)
		}
	}
}

func TestRefusals(t *testing.T) {
	of := func(files ...*fact.File) []byte { _, data := packed(t, "c", files...); return data }
	leadsOut := source("a.go", "f")
	leadsOut.Sites = fact.Sites{{In: fact.TopLevel, Meaning: fact.Meaning{State: fact.Resolved, Targets: []fact.Target{{ID: "go a f", Path: "../b.go"}}}}}
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"empty":           {nil, ErrNotABundle},
		"a web page":      {[]byte("<html>not found</html>"), ErrNotABundle},
		"newer":           {[]byte("sextant-bundle 2\nanything"), ErrNewerFormat},
		"parent folder":   {of(source("a/../../b.go", "")), ErrUnsafePath},
		"absolute":        {of(source("/etc/b.go", "")), ErrUnsafePath},
		"target outside":  {of(leadsOut), ErrUnsafePath},
		"a path twice":    {of(source("a.go", ""), source("a.go", "")), ErrDamaged},
		"expands too far": {of(source("a.go", strings.Repeat(" ", 1<<20))), ErrTooLarge},
	} {
		if _, err := Read(bytes.NewReader(c.data), 1<<19); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
}

func TestPartsMergeInAnyOrder(t *testing.T) {
	a, b := source("a/a.go", "package a"), source("b/b.go", "package b")
	_, whole := packed(t, "c", a, b)
	first, _ := packed(t, "c", a, Stub(b))
	second, _ := packed(t, "c", Stub(a), b)
	for _, parts := range [][]*Bundle{{first, second}, {second, first}} {
		if merged, err := Merge(parts...); err != nil || !bytes.Equal(written(t, merged), whole) {
			t.Errorf("the merged parts are not the whole: %v", err)
		}
	}
	other, _ := packed(t, "d", Stub(a), b)
	if _, err := Merge(first, other); err == nil || !strings.Contains(err.Error(), "different commits") {
		t.Errorf("parts of two commits: %v", err)
	}
}

// FuzzExpand starts behind the checksum and the compression, which few mutations would pass.
func FuzzExpand(f *testing.F) {
	_, data := packed(f, "c", source("a.go", "package a"), source("b/b.go", "package b"))
	decoder, _ := zstd.NewReader(nil) // only options can be wrong
	defer decoder.Close()
	plain, err := decoder.DecodeAll(data[len(magic)+2:len(data)-32], nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(plain)
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	f.Fuzz(func(t *testing.T, plain []byte) {
		stream := encoder.EncodeAll(plain, nil)
		if b, err := expand(stream, 1<<20); err == nil {
			for file := range b.All() {
				if !isInside(file.Path) {
					t.Errorf("accepted %q", file.Path)
				}
			}
		}
	})
}
