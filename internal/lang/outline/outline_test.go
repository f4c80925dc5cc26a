package outline

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

var update = flag.Bool("update", false, "rewrite the files that hold what is expected")

// samples returns the sources under testdata, by name.
func samples(t *testing.T) map[string]string {
	paths, err := filepath.Glob("testdata/*")
	if err != nil {
		t.Fatal(err)
	}
	sources := map[string]string{}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".want") }) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sources[filepath.Base(path)] = string(data)
	}
	return sources
}

var languages = slices.Concat(WithGrammars(), WithoutGrammars())

func extract(path, source string) *fact.File {
	l := &layout{language: languages[slices.IndexFunc(languages, func(l lang.Language) bool { return l.Claims(path) == lang.Source })].(*language)}
	place, _ := l.Place(path)
	f := &fact.File{Path: path, Language: l.name, Place: place, Source: source}
	l.Extract(f)
	f.Arrange()
	return f
}

// describe lists a file's facts, each site under the declaration that owns it.
func describe(f *fact.File) string {
	var b strings.Builder
	fmt.Fprint(&b, f.Skipped)
	for _, i := range f.Imports {
		fmt.Fprintf(&b, "import %s\n", i.Module)
	}
	for _, r := range f.Renames {
		fmt.Fprintf(&b, "rename %s to %s\n", r.From, r.To)
	}
	for i := fact.TopLevel; i < len(f.Decls); i++ {
		d := lang.DeclOf(f, i)
		fmt.Fprintf(&b, "%s %s | %s", d.Kind, strings.TrimPrefix(string(d.ID), f.Language+" "), d.Signature)
		if d.Is(fact.TestCase) {
			b.WriteString(" | test")
		}
		if !d.Doc.Empty() {
			b.WriteString(" | " + f.Text(d.Doc))
		}
		separator := "\n    "
		for _, s := range f.Sites {
			if s.In == i {
				fmt.Fprintf(&b, "%s%s:%s", separator, s.Role, s.Name)
				separator = " "
			}
		}
		b.WriteByte('\n')
	}
	return b.String()
}

func TestSamples(t *testing.T) {
	for name, source := range samples(t) {
		f, wanted := extract(name, source), filepath.Join("testdata", name+".want")
		if *update {
			if err := os.WriteFile(wanted, []byte(describe(f)), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(wanted)
		if diff := cmp.Diff(string(want), describe(f)); err != nil || diff != "" || len(f.Broken) > 0 {
			t.Errorf("%s: %v, broken at %v (-want +got):\n%s", name, err, f.Broken, diff)
		}
		if diff := cmp.Diff(describe(f), describe(extract(name, strings.ReplaceAll(source, "\n", "\r\n")))); diff != "" {
			t.Errorf("%s (-LF +CRLF):\n%s", name, diff)
		}
	}
}

func TestDamagedSourcesGiveValidRecords(t *testing.T) {
	insertions := []string{"", "\xe9", "😀", "\n<<<<<<< HEAD\n", "(", "}", `"`, "/*", strings.Repeat("(", 300), "."}
	for name, source := range samples(t) {
		random := rand.New(rand.NewPCG(1, 2))
		for range 25 {
			from := random.IntN(len(source))
			damaged := source[:from] + insertions[random.IntN(len(insertions))] + source[min(from+random.IntN(40), len(source)):]
			record, err := fact.Encode(extract(name, damaged))
			if err == nil {
				_, err = fact.Decode(record)
			}
			if err != nil {
				t.Errorf("%s as %q: %v", name, damaged, err)
			}
		}
	}
}
