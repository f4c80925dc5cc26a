package extract

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/index/fact"
)

func read(source string) *fact.File {
	f := &fact.File{Path: "pkg/test_a.py", Language: Language, Source: source, Place: fact.Place{Project: ".", Container: "pkg.a"}}
	File(f)
	f.Arrange()
	return f
}

func TestSites(t *testing.T) {
	for source, want := range map[string]string{
		"def f(a, *b, c=d, **e):\n    return a, b, c, e, len(g)":               "d:value g:value",
		"def f():\n    global a\n    a = 1\n    b = 2\n    return b\na = 0":    "a:write",
		"def f():\n    a = 1\n    def g():\n        nonlocal a\n        a()":   "",
		"def f():\n    return [a for a in a if (b := a)], b":                   "a:value",
		"def f():\n    with a as (b, c), d() as e:\n        b, c, e":           "a:value d:call",
		"def f():\n    try: pass\n    except (A, m.B) as e: e":                 "A:type m:type B:type",
		"class C:\n    a = a\n    b = a\n    def f(self): b":                   "a:value a:value b:value",
		"def f(a: 'm.A[B]', b: Literal['c'], c: Annotated[D, e()]): ...":       "m:type A:type B:type Literal:type Annotated:type D:type e:call",
		"def f[T: A](a: T) -> list[T]: ...\ntype B[U] = U | C":                 "A:type C:type",
		"def f(a):\n    type(a).b = c":                                         "b:write c:value",
		"def f(a):\n    match a:\n        case P(x=b) | [*b] | m.Q as c: b, c": "P:type m:value Q:value",
		"def f(a):\n    raise E from a":                                        "E:call",
		"print(f'{a!r:{b}} c', lambda d: d)\r\n# caf\xe9\r\ne()":               "a:value b:value e:call",
	} {
		var got []string
		f := read(source)
		for _, s := range f.Sites {
			got = append(got, fmt.Sprintf("%s:%s", s.Name, s.Role))
		}
		if strings.Join(got, " ") != want || len(f.Broken) > 0 {
			t.Errorf("%q has the sites %q and the broken spans %v, want %q", source, got, f.Broken, want)
		}
	}
}

func TestDeclarations(t *testing.T) {
	f := read(`# The limit.
LIMIT: int = 3
class Kind(Enum):
    A = 1
class TestStore:
    """Holds."""
    @staticmethod
    async def test_get(
        key,  # which
    ) -> int:
        def _inner(): ...
        # trailing
    def __init__(self):
        self.a, self.a = 1, 2
`)
	var got strings.Builder
	for _, d := range f.Decls {
		fmt.Fprintf(&got, "%s %s to %d %q %q %t\n", d.Kind, d.ID.Display(), f.Lines().Line(d.Span.End), d.Signature, f.Text(d.Doc), d.Is(fact.TestCase))
	}
	const want = `constant LIMIT to 2 "LIMIT: int" "# The limit." false
enum Kind to 4 "class Kind(Enum)" "" false
variant Kind.A to 4 "A" "" false
class TestStore to 14 "class TestStore" "\"\"\"Holds.\"\"\"" false
method TestStore.test_get to 11 "async def test_get(key) -> int" "" true
function TestStore.test_get._inner to 11 "def _inner()" "" false
constructor TestStore.__init__ to 14 "def __init__(self)" "" false
field TestStore.a to 14 "a" "" false
`
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}

func TestSurface(t *testing.T) {
	for _, c := range []struct {
		before, after string
		same          bool
	}{
		{"def f():\n    'Old.'\n    return a  # old", "\ndef f():\n  'New.'\n  return a", true},
		{"def f() -> A:\n    return a", "def f() -> A:\n    return b", true},
		{"def f():\n    return a", "def f():\n    return b", false},
		{"def f():\n    if a:\n        b\n    return c", "def f():\n    if a:\n        b\n        return c", false},
		{"async def f() -> A:\n    return a", "async def f() -> A:\n    yield a", false},
		{"class C:\n    def f(self) -> None:\n        b = A\n        self.a = b", "class C:\n    def f(self) -> None:\n        b = B\n        self.a = b", false},
		{"a = f()  # type: A", "a = f()  # type: B", false},
	} {
		if same := read(c.before).Surface == read(c.after).Surface; same != c.same {
			t.Errorf("%q and %q have the same surface: %t", c.before, c.after, same)
		}
	}
}

// TestDamagedSources reads the cases cut short, and with a piece cut out, as they are while someone types.
func TestDamagedSources(t *testing.T) {
	archives, _ := filepath.Glob("../../../../testdata/cases/python/*.txtar")
	sources := []string{"<<<<<<< ours\ndef f(): a()\n=======\ndef f(): b()\n>>>>>>> theirs\n", strings.Repeat("(", 20000), "a" + strings.Repeat(".b", 4000)}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			for text, at := string(file.Data), 0; at < len(text); at += 23 {
				sources = append(sources, text[:at], text[:at]+text[min(at+7, len(text)):])
			}
		}
	}
	if len(archives) == 0 {
		t.Fatal("there are no cases")
	}
	for _, source := range sources {
		f := read(source)
		record, err := fact.Encode(f)
		if err == nil {
			_, err = fact.Decode(record)
		}
		if err != nil {
			t.Fatalf("%q: %v", source, err)
		}
		for i, s := range f.Sites {
			if s.Is(Chained) && (i == 0 || !f.Sites[i-1].Is(Qualifier)) {
				t.Fatalf("%q: the site %s at %d follows no receiver", source, s.Name, s.Start)
			}
		}
	}
}
