package source

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/index/fact"
)

func extract(text string) *fact.File {
	f := &fact.File{Path: "p/a.go", Place: fact.Place{Container: "m/p"}, Source: text}
	Extract(f)
	f.Arrange()
	return f
}

const sample = `package p

import (
	"io"
	yaml "gopkg.in/yaml.v3"
)

// T is documented.
type T[K any] struct {
	io.Reader
	Inner struct{ N int } ` + "`tag:\"{\"`" + `
}

func (t *T[X]) Get(
	a, b []byte, // a comment
	rest ...X,
) (map[rune]interface{}, *yaml.Node) {
	type local struct{ f func() }
	var v any = '}'
	v.(interface{ Foo() }).Foo()
	return nil, nil
}

func init() {}
func init() {}

var _ = T[int]{Reader: nil}
`

func TestIDs(t *testing.T) {
	var got []fact.ID
	for _, d := range extract(sample).Decls {
		got = append(got, d.ID)
	}
	want := []fact.ID{
		"go m/p T", "go m/p T.Reader", "go m/p T.Inner", "go m/p T.Inner.N",
		"go m/p T.Get", "go m/p T.Get.local", "go m/p T.Get.local.f", "go m/p T.Get.<interface>", "go m/p T.Get.<interface>.Foo",
		"go m/p/a.go init", "go m/p/a.go init~2", "go m/p/a.go _",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestSignatureAndShapeIgnoreLineEndings(t *testing.T) {
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		f := extract(text)
		get := f.DeclaredAt(strings.Index(text, "Get("))
		got := []string{get.Signature, get.Shape, f.Text(f.Decls[0].Doc), f.Decls[0].Shape}
		want := []string{
			"func (t *T[X]) Get(a, b []byte, rest ...X) (map[rune]interface{}, *yaml.Node)",
			"func(([](uint8),[](uint8),...($0)),(map(int32,any),*(gopkg.in/yaml.v3 Node)))",
			"// T is documented.", "struct(io Reader)",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestSameFollowsScopes(t *testing.T) {
	for body, want := range map[string]bool{
		"x.M(); x.M()":                                          true,
		"x.M(); var y T; y.M()":                                 true,
		"x.f().M(); x.f().M()":                                  true,
		"x.M(); { x := f(1); x.M() }":                           false,
		"g(1).M(); g(\"\").M()":                                 false,
		"x.M(); for _, x := range x.all { x.M() }":              false,
		"switch x := x.(type) { case A: x.M(); case B: x.M() }": false,
		"x.M(); type T int; var y T; y.M()":                     false,
	} {
		sites := slices.DeleteFunc(extract("package p\nfunc _(x T) { "+body+" }").Sites, func(s fact.Site) bool { return s.Name != "M" })
		if got := sites[0].Same != "" && sites[0].Same == sites[1].Same; got != want {
			t.Errorf("%s: the two M share a question: %t, want %t", body, got, want)
		}
	}
}

func TestSurface(t *testing.T) {
	before := extract(sample).Surface
	for _, edit := range []struct {
		old, new string
		changes  bool
	}{
		{"// T is documented.", "// Other words,\n// on two lines.", false},
		{"return nil, nil", "panic(1)", false},
		{"func init() {}", "func init() {\n\tprintln()\n}", false},
		{"yaml.v3", "yaml.v2", true},
		{"N int", "N string", true},
		{"package p", "//go:build linux\n\npackage p", true},
	} {
		if got := extract(strings.Replace(sample, edit.old, edit.new, 1)).Surface != before; got != edit.changes {
			t.Errorf("%q to %q changes the surface: %t, want %t", edit.old, edit.new, got, edit.changes)
		}
	}
}

func TestOutlineDeclaresTheSame(t *testing.T) {
	visible := func(text string) (lines []string) {
		for _, d := range Declarations("a.go", "m/p", text) {
			if !d.Is(fact.Local) {
				lines = append(lines, string(d.ID)+" "+d.Shape)
			}
		}
		return lines
	}
	if diff := cmp.Diff(visible(sample), visible(Outline(sample))); diff != "" {
		t.Error(diff)
	}
}

func TestErrorsSpoilOnlyTheirStretch(t *testing.T) {
	f := extract("package p\n\n// caf\xe9\nfunc a() {}\n\nfunc b() {\n<<<<<<< ours\n\tif x {\n\nfunc c() { a() }\n")
	for name, broken := range map[string]bool{"a": false, "b": true, "c": true} {
		at := strings.Index(f.Source, "func "+name) + len("func ")
		if f.DeclaredAt(at) == nil || f.Broken.Contain(at) != broken {
			t.Errorf("%s: declared %t, broken %t", name, f.DeclaredAt(at) != nil, f.Broken.Contain(at))
		}
	}
}

func TestDamagedTextKeepsSpansInBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"", "package p\nvar _ = " + strings.Repeat("(", 200_000), "package p\ntype T " + strings.Repeat("[]", 5000) + "int"}
	for range 3000 {
		from := random.IntN(len(sample))
		texts = append(texts, sample[:from], sample[:from]+sample[min(from+random.IntN(12), len(sample)):])
	}
	for _, text := range texts {
		f := extract(text)
		spans := slices.Concat(f.Comments, f.Strings, f.Broken)
		for _, d := range f.Decls {
			spans = append(spans, d.Span, d.NameSpan, d.Doc)
		}
		for _, s := range f.Sites {
			spans = append(spans, s.Span)
		}
		for _, s := range spans {
			if s.Start < 0 || s.Start > s.End || s.End > len(text) {
				t.Fatalf("span %v is outside %q", s, text)
			}
		}
		Outline(text)
	}
}
