package across

import "testing"

func TestADigestRulesOutOnlyWhatItCanRead(t *testing.T) {
	empty := &Digest{filter: make([]byte, 8)}
	for text, want := range map[string]bool{
		"Store.Get":                           false,
		"go example.com/shop/store Store.Get": false,
		"<Price as From<u32>>::from":          true,
		`"Cart"."adds an item"`:               true,
		"my docs/old notes/cart.go:12":        true,
	} {
		if got := empty.mayDeclare(text); got != want {
			t.Errorf("mayDeclare(%q) = %t, want %t", text, got, want)
		}
	}
}
