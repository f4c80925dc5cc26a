package cpp

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/index/fact"
)

func extracted(path, source string) *fact.File {
	f := &fact.File{Path: path, Language: languageName, Source: source, Place: fact.Place{Container: path}}
	read(f, path)
	f.Arrange()
	return f
}

const withMacros = `LIB_BEGIN_NAMESPACE
namespace a::b { inline namespace v1 {
// Opens it.
LIB_PUBLIC(const char *) open(int flags);
LIB_API int close(void);
class LIB_EXPORT Pool final : public Base<int> {
  Pool(int n);
  ~Pool();
  int size GUARDED_BY(mu);
  void drain() LOCKS_EXCLUDED(mu);
  void (LIB_CALL *hook)(int);
  operator bool() const;
  friend void swap(Pool &, Pool &) {}
};
namespace { struct Hidden { void run(); }; }
void Hidden::run() { int local = 0; }
static int counter;
typedef struct { int x; } point;
} }
`

func TestDeclarationsFollowLinkageAndSurviveMacros(t *testing.T) {
	var got []string
	f := extracted("pool.cc", withMacros)
	for _, d := range f.Decls {
		got = append(got, fmt.Sprintf("%s %s", d.Kind, strings.TrimPrefix(string(d.ID), "cpp ")))
	}
	want := []string{
		"function global a::b::open", "function global a::b::close", "class global a::b::Pool",
		"constructor global a::b::Pool::Pool", `method global a::b::Pool::"~Pool"`, "field global a::b::Pool::size",
		"method global a::b::Pool::drain", "field global a::b::Pool::hook", `method global a::b::Pool::"operator bool"`,
		"function global a::b::swap", "struct pool.cc a::b::Hidden", "method pool.cc a::b::Hidden::run", "method pool.cc a::b::Hidden::run",
		"variable pool.cc a::b::counter", "struct global a::b::point", "field global a::b::point::x",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	if d := f.Decls[0]; d.Signature != "LIB_PUBLIC(const char *) open(int flags)" || f.Text(d.Doc) != "// Opens it." {
		t.Errorf("the signature is %q and the doc %q", d.Signature, f.Text(d.Doc))
	}
}

func TestACallIsASiteHoweverDamagedTheFileBeforeIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	insertions := []string{"", "\xe9", "😀", "\n<<<<<<< HEAD\n", "(", "}", "\r\n#if X\r\n", strings.Repeat("{", 200)}
	for i := range 60 {
		from := random.IntN(len(withMacros))
		source := withMacros[:from] + insertions[i%len(insertions)] + withMacros[min(from+random.IntN(30), len(withMacros)):] + "\nvoid last() { x = 1 + wanted(2); }\n"
		f := extracted([]string{"a.c", "a.cc"}[i%2], source)
		record, err := fact.Encode(f)
		if err == nil {
			_, err = fact.Decode(record)
		}
		at := strings.Index(source, "wanted")
		if from, to := f.SitesIn(fact.NewSpan(at, at+1)); err != nil || from == to || f.Sites[from].Role != fact.RoleCall {
			t.Errorf("no call, or %v, in %q", err, source)
		}
	}
}
