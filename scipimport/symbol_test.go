package scipimport

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseSymbol(t *testing.T) {
	for text, want := range map[string]Symbol{
		"local 12": {Local: true, Scheme: "local", Descriptors: []Descriptor{{Name: "12", Suffix: Local}}},
		"scip-typescript npm my  app . `é.ts`/Box#[T]get(+1).(key)": {
			Scheme: "scip-typescript", Manager: "npm", Package: "my app",
			Descriptors: []Descriptor{
				{Name: "é.ts", Suffix: Namespace}, {Name: "Box", Suffix: Type}, {Name: "T", Suffix: TypeParameter},
				{Name: "get", Disambiguator: "+1", Suffix: Method}, {Name: "key", Suffix: Parameter},
			},
		},
	} {
		got, err := ParseSymbol(text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", text, err, diff)
		}
	}
	for _, text := range []string{"", "local ", "a b", "a b c d e", "a b c d `é", "é", "\xff"} {
		if got, err := ParseSymbol(text); err == nil {
			t.Errorf("%q gives %+v", text, got)
		}
	}
}

func FuzzParseSymbol(f *testing.F) {
	f.Add("rust-analyzer cargo std 1.0 vec/impl#[`Vec<T>`]push().")
	f.Fuzz(func(t *testing.T, text string) {
		if symbol, err := ParseSymbol(text); err == nil && symbol.Local && symbol.Name() == "" {
			t.Errorf("%q gives a local without a name", text)
		}
	})
}
