package token

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestScan(t *testing.T) {
	for source, want := range map[string]string{
		`a::b->c /* x /* y */ z */ d // e`:  `a :: b -> c d`,
		`r#type r#"a"b"# b"\"" br"\" c"x"`:  `r#type r#"a"b"# b"\"" br"\" c"x"`,
		`'a 'b' '\'' '"' b'{' '🦀' &'static`: `'a 'b' '\'' '"' b'{' '🦀' & 'static`,
		"#!/bin/run\r\nx.0..=1":             `x . 0 .. = 1`,
	} {
		s := Scan(source)
		var got []string
		for i := range s.Len() {
			got = append(got, s.Text(i))
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("Scan(%q) = %q", source, got)
		}
	}
}

func TestAHalfTypedCallEndsWithItsBlock(t *testing.T) {
	s := Scan("{ f(g( } ) h")
	if after := s.Skip(0); s.Text(after) != ")" || s.Kind(after) != Punct {
		t.Errorf("the block is followed by %q", s.Text(after))
	}
}

func TestAnyTextGivesOrderedTokens(t *testing.T) {
	pieces := strings.Fields(`( ) [ ] { } " ' \ r# r#" /* */ // b # a 1 < > é`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var b strings.Builder
		for range random.IntN(12) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		s := Scan(b.String())
		for i := range s.Len() {
			if span := s.Span(i); span.Empty() || span.Start < s.Span(i-1).End || span.End > b.Len() || s.Skip(i) <= i {
				t.Fatalf("token %d of %q is at %v", i, b.String(), span)
			}
		}
	}
}
