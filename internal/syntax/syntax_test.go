package syntax

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

var javaScript = NewGrammar(javascript.GetLanguage)

func TestFlatTreeEqualsTheBindings(t *testing.T) {
	for _, c := range []struct {
		grammar  *Grammar
		language *sitter.Language
		source   string
	}{
		{Rust, rust.GetLanguage(), ""},
		{Rust, rust.GetLanguage(), "/// é\nimpl<T> A for B<T> { fn f(&self) { g(\"\xe9\x00\", m![1]) } }"},
		{Rust, rust.GetLanguage(), "fn f( { let x = § ; g(1 }\nfn h() { let y = 1 }"},
		{TypeScript, typescript.GetLanguage(), "export class A<T> extends B { f(x?: T) { return <T>x } }"},
		{TSX, tsx.GetLanguage(), "const a = () => <B c={d}>e</B>"},
		{javaScript, javascript.GetLanguage(), "for (const a of b) c(`${a}`) // d"},
	} {
		tree, err := Parse(c.grammar, c.source)
		if err != nil {
			t.Fatal(err)
		}
		want, err := sitter.ParseCtx(context.Background(), []byte(c.source), c.language)
		if err != nil {
			t.Fatal(err)
		}
		compare(t, tree.Root(), want)
	}
}

func compare(t *testing.T, got Node, want *sitter.Node) {
	t.Helper()
	children := slices.Collect(got.Children())
	if got.Kind() != want.Type() || got.Start() != int(want.StartByte()) || got.End() != int(want.EndByte()) ||
		got.Named() != want.IsNamed() || got.IsMissing() != want.IsMissing() || got.IsError() != want.IsError() ||
		got.HasError() != (want.HasError() || want.IsError()) || len(children) != int(want.ChildCount()) {
		t.Fatalf("node %q is %s, want %s", got.Text(), got, want)
	}
	var prev Node
	for i, child := range children {
		if child.Parent() != got || child.Prev() != prev {
			t.Fatalf("node %q has wrong links", child.Text())
		}
		if field := child.FieldName(); field != "" && got.Field(field).Start() != int(want.ChildByFieldName(field).StartByte()) {
			t.Fatalf("field %s of %q is %q", field, got.Text(), got.Field(field).Text())
		}
		compare(t, child, want.Child(i))
		prev = child
	}
}

func TestStepsThatLeadNowhereAreSafe(t *testing.T) {
	tree, err := Parse(Rust, "fn f() {}")
	if err != nil {
		t.Fatal(err)
	}
	if name := tree.Root().Child("function_item").Field("name").Text(); name != "f" {
		t.Errorf("name is %q", name)
	}
	n := tree.Root().Field("absent").Parent().Next().Prev().FirstChild().Child("block")
	if n != (Node{}) || n.Valid() || n.Kind()+n.Text()+n.FieldName() != "" || !n.Span().Empty() || n.HasError() ||
		len(slices.Collect(n.NamedChildren())) > 0 {
		t.Errorf("got %s, want no node", n)
	}
}

func TestLimits(t *testing.T) {
	deep := "const A: u8 = " + strings.Repeat("(", MaxDepth) + "1" + strings.Repeat(")", MaxDepth) + ";"
	if _, err := Parse(Rust, deep); !errors.Is(err, ErrTooDeep) {
		t.Errorf("deep nesting: %v", err)
	}
	if _, err := parse(Rust, nil, strings.Repeat("fn f() {}\n", 100000), time.Microsecond); !errors.Is(err, ErrTooSlow) {
		t.Errorf("no time: %v", err)
	}
}
