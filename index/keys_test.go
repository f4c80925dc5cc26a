package index_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/sextant-nav/sextant/index"
)

// FuzzKeys holds that no name or path can be taken for a part of another key.
func FuzzKeys(f *testing.F) {
	f.Add("a.go", "A", "b.go", "A\x00b.go")
	f.Add("\xff", "\xff\xff", "\xff\xff", "\xff")
	s, err := index.Open("index", index.Options{FS: vfs.NewMem()})
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = s.Close() })
	f.Fuzz(func(t *testing.T, path, name, otherPath, otherName string) {
		if slices.Contains([]string{path, name, otherPath, otherName}, "") || path == otherPath || name == otherName || strings.Contains(path+otherPath, "\x00") {
			t.Skip("these are not two files with two names")
		}
		var added, removed index.Batch
		added.Put(file(path, name, otherName))
		added.Put(file(otherPath, otherName, name))
		removed.Delete(path)
		removed.Delete(otherPath)
		for i, batch := range []*index.Batch{&added, &removed} {
			if err := s.Commit(batch); err != nil {
				t.Fatal(err)
			}
			snapshot := s.Snapshot()
			got := slices.Concat(snapshot.Paths(index.Names, name), snapshot.Paths(index.Spellings, name))
			if want := [][]string{{path, otherPath}, nil}[i]; !slices.Equal(got, want) || snapshot.Err() != nil {
				t.Errorf("%q is in %q, want %q (%v)", name, got, want, snapshot.Err())
			}
			snapshot.Close()
		}
	})
}
