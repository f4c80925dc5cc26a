package all_test

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/lang/expr"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/internal/worktree"
)

// extensions has one for each grammar and each other way to read a file. Kept
// failures name one by its index, so add new ones at the end.
var extensions = []string{
	".go", ".rs", ".ts", ".tsx", ".js", ".py", ".java", ".c", ".cpp",
	".cs", ".kt", ".rb", ".php", ".scala", ".swift", ".ex", ".ml", ".lua", ".dart", ".vue", ".svelte",
}

// extractors returns, for each extension, the function that reads a text of that kind.
func extractors(t testing.TB) (extract []func(source string) (lang.Language, *fact.File)) {
	root := testkit.Project(t, "-- go.mod --\nmodule a\n-- Cargo.toml --\n[package]\nname = 'a'\n")
	for _, extension := range extensions {
		testkit.Write(t, root, "src/lib"+extension, "")
	}
	tree, err := worktree.Open(root, worktree.Options{})
	if err == nil {
		_, _, err = tree.Changes()
	}
	if err != nil {
		t.Fatal(err)
	}
	host := &lang.Host{Settings: &config.Settings{}, Tools: &toolchain.Manager{NoInstall: true}, Scratch: t.TempDir()}
	for _, extension := range extensions {
		file := "src/lib" + extension
		l := all.Languages()[slices.IndexFunc(all.Languages(), func(l lang.Language) bool { return l.Claims(file) == lang.Source })]
		layout := l.Survey(tree, host)
		place, _ := layout.Place(file)
		extract = append(extract, func(source string) (lang.Language, *fact.File) {
			f := &fact.File{Path: file, Language: l.Name(), Place: place, Source: source}
			layout.Extract(f)
			f.Arrange()
			return l, f
		})
	}
	return extract
}

// FuzzExtract holds that any text gives facts which can be stored and read back, and the same each time.
func FuzzExtract(f *testing.F) {
	if testing.Short() {
		f.Skip("compiles the query of every grammar")
	}
	for _, pattern := range []string{testkit.Testdata("cases", "*", "*.txtar"), "../outline/testdata/*"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			data, _ := os.ReadFile(name) // a folder has no seed
			for _, file := range append(txtar.Parse(data).Files, txtar.File{Name: name, Data: data}) {
				if kind := slices.Index(extensions, path.Ext(file.Name)); kind >= 0 {
					f.Add(uint8(kind), string(file.Data))
				}
			}
		}
	}
	extract := extractors(f)
	for _, read := range extract {
		read("") // compiling a query can take longer than the fuzzer gives an input
	}
	f.Fuzz(func(t *testing.T, kind uint8, source string) {
		read := extract[int(kind)%len(extract)]
		l, file := read(source)
		record, err := fact.Encode(file)
		if err == nil {
			_, err = fact.Decode(record)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range file.Decls {
			if !d.Span.Covers(d.NameSpan) || d.ID.Language() != l.Name() {
				t.Errorf("%s has its name at %v, and is at %v", d.ID, d.NameSpan, d.Span)
			}
		}
		_, second := read(source)
		if again, _ := fact.Encode(second); !bytes.Equal(record, again) {
			t.Errorf("%s was read in two ways", file.Path)
		}
		if reader, ok := l.(interface{ ReadExprs(*fact.File) *expr.File }); ok && file.Skipped == "" {
			reader.ReadExprs(file)
		}
	})
}
