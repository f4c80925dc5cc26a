package extract

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/index/fact"
)

func extracted(source string) *fact.File {
	f := &fact.File{Path: "src/lib.rs", Language: Language, Source: source, Place: fact.Place{Container: "c"}}
	File(f)
	f.Arrange()
	return f
}

func TestIDs(t *testing.T) {
	f := extracted(`
mod parse;
fn parse() { fn inner() {} }
struct S<T> { x: T }
impl<T> S<T> { fn x(&self) {} }
impl S<u8> { fn f() {} }
impl S<u16> { fn f() {} }
impl<'a, T> std::convert::From<&'a [T]> for S<T> { fn from(_: &[T]) -> Self { todo!() } }
impl Tr for S<u8> { const N: u8 = 1; }
impl<'a> Tr for &'a mut S<u8> {}
enum E { V { y: u8 } }
mod m { #[cfg(unix)] fn twin() {} #[cfg(windows)] fn twin() {} }
lazy_static! { static ref TABLE: u8 = 1; }
bitflags! { struct Flags: u8 { const A = 1; } }
unsafe extern "C" { pub safe fn r#loop(); }
`)
	var got []string
	for _, d := range f.Decls {
		got = append(got, strings.TrimPrefix(string(d.ID), "rust "))
	}
	want := []string{
		"c parse~2", "c parse", "c parse::inner", "c S", "c S.x", "c <impl S>", "c S::x",
		"c <impl S>", "c S::f", "c <impl S>", "c S::f~2",
		"c <S as From<&[T]>>", "c <S as From<&[T]>>::from", "c <S<u8> as Tr>", "c <S<u8> as Tr>::N", "c <&mut S<u8> as Tr>",
		"c E", "c E::V", "c E::V.y", "c m", "c::m twin", "c::m twin", "c TABLE", "c Flags", "c Flags::A", "c loop",
	}
	if diff := cmp.Diff(want, got); diff != "" || len(f.Broken) > 0 {
		t.Errorf("broken: %v; IDs (-want +got):\n%s", f.Broken, diff)
	}
}

func TestSites(t *testing.T) {
	for body, want := range map[string]string{
		`let f = f(); f(); { let g = 1; } g()`:                                       "call:f call:g",
		`if let Some(a) = a { a() } else { a() }`:                                    "value:a call:a",
		`match x.k { E::V(n) | N if n > m() => n(), S { f, .. } => f }`:              "value:x value:k type:E type:V type:N call:m type:S value:f",
		`|a: A, (b, c)| a(b, c, d)`:                                                  "type:A value:d",
		`let p = 1; p::q(); T::new(); (s.f)(); s.g = S { p }`:                        "type:p call:q call:new value:s call:f value:s write:g type:S write:p",
		`let v = 1; println!("{v} {MAX:>3} {{NO}}", w = f::<u8>(v))`:                 "call:println value:MAX call:f",
		`let n = &raw const A; async || g(); try!(h())`:                              "value:A call:g call:try call:h",
		`json!({ "a": f(1), "b": [x.g()] })`:                                         "call:json call:f value:x call:g",
		`let e = str![[r#"a"#]].raw(); u8!(f())`:                                     "call:str call:raw call:u8 call:f",
		`let v = 1; fn inner() { v() }`:                                              "call:v",
		`#[derive(P)] #[serde(default = "m::zero")] #[arg(parser = read)] struct A;`: "implements:P value:zero value:read",
	} {
		f := extracted("fn outer<T>() { " + body + " }")
		var got []string
		for _, s := range f.Sites {
			got = append(got, s.Role.String()+":"+s.Name)
		}
		if strings.Join(got, " ") != want || len(f.Broken) > 0 {
			t.Errorf("%s\n got %s, broken %v\nwant %s", body, strings.Join(got, " "), f.Broken, want)
		}
	}
}

func TestHeader(t *testing.T) {
	f := extracted("// Not this.\r\n/// One.\r\n/// Two.\r\n#[tokio::test]\r\npub async fn f(\r\n    a: u8, // why\r\n    b: u8,\r\n) -> u8 { a }\r\n")
	d := &f.Decls[0]
	if d.Signature != "pub async fn f(a: u8, b: u8) -> u8" || f.Text(d.Doc) != "/// One.\r\n/// Two." ||
		!d.Is(fact.TestCase) || !d.Is(fact.Exported) || f.Source[d.Body:d.Span.End] != "{ a }" {
		t.Errorf("got %+v", d)
	}
}

func TestSurfaceHoldsOnlyWhatOtherFilesCanSee(t *testing.T) {
	for source, shows := range map[string]bool{
		`fn f() { X }`:                              false,
		`// X` + "\nfn f() {}":                      false,
		`impl S { fn f(a: impl T) { X } }`:          false,
		`fn f() -> X {}`:                            true,
		`fn f() -> impl T { X }`:                    true,
		`const fn f() -> usize { X }`:               true,
		`fn f() { impl S { fn X() {} } }`:           true,
		`macro_rules! m { () => { fn f() { X } } }`: true,
	} {
		if got := extracted(source).Surface != extracted(strings.ReplaceAll(source, "X", "Y")).Surface; got != shows {
			t.Errorf("%s: the surface changes: %t", source, got)
		}
	}
}

func TestDamagedSourceGivesAValidRecord(t *testing.T) {
	const source = "/// é\n#[derive(A)] #[cfg_attr(x, path = \"y\")] pub struct S<'a>(&'a u8);\nuse a::{b as c, self};\n" +
		"macro_rules! m { ($($x:ident),*) => { $(impl T for $x { fn f(&self) { g($x) } })* } }\n" +
		"impl<T> A for S { fn f(&self) -> u8 { let S { a } = m!(b, \"{C}\xe9\"); matches!(a, B(_) if c.d()) } }\nmod n { trait T: U { fn g(); } }"
	insertions := []string{"", "<<<<<<< ours\n", "(", "}", "\"", "'", "$", "#[", "fn ", "impl ", "m!{", "\x00"}
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		from := random.IntN(len(source))
		to := min(from+random.IntN(2)*random.IntN(60), len(source))
		damaged := source[:from] + insertions[random.IntN(len(insertions))] + source[to:]
		f := extracted(damaged)
		record, err := fact.Encode(f)
		if err == nil {
			_, err = fact.Decode(record)
		}
		for _, d := range f.Decls {
			if !d.Span.Covers(d.NameSpan) {
				t.Fatalf("%q: the name of %s is outside it", damaged, d.ID)
			}
		}
		if err != nil {
			t.Fatalf("%q: %v", damaged, err)
		}
	}
}

func TestDeepNesting(t *testing.T) {
	nested := func(open string, n int) string {
		return "fn f() { " + strings.Repeat(open, n) + "g()" + strings.Repeat(")", n) + " }"
	}
	if f := extracted(nested("(", 20000)); !strings.Contains(f.Skipped, "nests deeper") {
		t.Errorf("Skipped is %q", f.Skipped)
	}
	if f := extracted(nested("m!(", 5000)); len(f.Broken) == 0 {
		t.Error("the innermost call was passed over silently")
	}
}

func TestAnUnclosedStringBreaksTheFile(t *testing.T) {
	for _, source := range []string{`fn f() { g("a); lost() }`, `fn f() { m!("a); lost(); g("b") }`, `const A: &str = "a; fn f() { lost() }`} {
		if !extracted(source).Broken.Contain(strings.Index(source, "lost")) {
			t.Errorf("%s: the call is lost silently", source)
		}
	}
}
