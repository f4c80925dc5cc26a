package fact

import (
	"bytes"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestIDs(t *testing.T) {
	for _, c := range []struct {
		id            ID
		display, name string
	}{
		{"go net/http Client.Do", "Client.Do", "Do"},
		{"go example.com/a init~2", "init", "init"},
		{"rust a::b Searcher::new", "Searcher::new", "new"},
		{"rust a <Id as From<fn(u8) -> std::io::Error>>::from", "Id::from", "from"},
		{`typescript p/a.test.ts "Context"."c.json() ~ works"~3`, "c.json() ~ works", "c.json() ~ works"},
		{NewID("typescript", "p/my file.ts", "A.b"), "A.b", "b"},
	} {
		if display, name := c.id.Display(), c.id.Name(); display != c.display || name != c.name {
			t.Errorf("%s: shown as %q and named %q, want %q and %q", c.id, display, name, c.display, c.name)
		}
	}
}

func TestPositionsInEveryUnit(t *testing.T) {
	const source = "a\r\n😀é\xe9 f()\n"
	lines := NewLines(source)
	offset := bytes.IndexByte([]byte(source), 'f')
	for unit, want := range map[Unit]int{Characters: 5, UTF16: 6, Bytes: 9} {
		if line, column := lines.Position(offset, unit); line != 2 || column != want {
			t.Errorf("unit %d: position %d:%d, want 2:%d", unit, line, column, want)
		}
		if back, ok := lines.Offset(2, want, unit); !ok || back != offset {
			t.Errorf("unit %d: offset %d, %t, want %d", unit, back, ok, offset)
		}
		if _, ok := lines.Offset(1, 3, unit); ok {
			t.Errorf("unit %d: the line's ending counts as a position", unit)
		}
	}
	if lines.Count() != 2 || lines.Text(1) != "a" {
		t.Errorf("%d lines, the first %q", lines.Count(), lines.Text(1))
	}
}

func TestPositionsInLongLines(t *testing.T) {
	line := strings.Repeat("a😀é\xe9 ", 700)
	lines := NewLines(line + "\r\n" + line + "\n" + line)
	start := len(line) + 2
	columns := map[Unit]int{Characters: 1, UTF16: 1, Bytes: 1}
	for i, r := range line + "\n" {
		columns[Bytes] = i + 1
		for unit, want := range columns {
			_, column := lines.Position(start+i, unit)
			if back, ok := lines.Offset(2, want, unit); column != want || !ok || back != start+i {
				t.Fatalf("unit %d: byte %d is at column %d, want %d, which is offset %d, %t", unit, i, column, want, back-start, ok)
			}
		}
		columns[Characters]++
		columns[UTF16] += utf16.RuneLen(r)
	}
	for _, past := range []int{0, 1000, math.MaxInt / 2} {
		if end, ok := lines.Offset(2, columns[UTF16]+past, UTF16); ok || end != start+len(line) {
			t.Errorf("%d past the end of the line is offset %d, %t", past, end, ok)
		}
	}
}

func sample() *File {
	f := &File{
		Path: "a.ts", Language: "typescript", Source: "function f() { const g = () => h() } // \xe9\nk()",
		Decls: []Decl{
			{ID: "typescript a f.g", Name: "g", Span: NewSpan(15, 34), NameSpan: NewSpan(21, 22), Flags: Closure},
			{ID: "typescript a f", Name: "f", Span: NewSpan(0, 36), NameSpan: NewSpan(9, 10)},
		},
		Sites: Sites{
			{Span: NewSpan(42, 43), Name: "k", Role: RoleCall, Meaning: Meaning{State: Undecided, Why: "any"}},
			{Span: NewSpan(31, 32), Name: "h", Role: RoleCall, Flags: Member | Private, Same: "h", Meaning: Meaning{
				State: Resolved, Exact: true, As: RoleImplementor, Targets: []Target{{"typescript b h", "b.ts"}, {"typescript lib h", ""}},
			}},
		},
		Comments: Spans{NewSpan(37, 41)},
	}
	f.Arrange()
	return f
}

func TestArrangeGivesAClosuresSitesToTheDeclarationAroundIt(t *testing.T) {
	f := sample()
	got := []int{f.Decls[0].Parent, f.Decls[1].Parent, f.Sites[0].In, f.Sites[1].In}
	if want := []int{TopLevel, 0, 0, TopLevel}; !slices.Equal(got, want) {
		t.Errorf("parents and owners %v, want %v", got, want)
	}
}

func TestRecordRoundTrip(t *testing.T) {
	record, err := Encode(sample())
	if err != nil {
		t.Fatal(err)
	}
	back, err := Decode(record)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(sample(), back.Clone(), cmpopts.IgnoreUnexported(File{}), cmpopts.EquateComparable(Span{})); diff != "" {
		t.Error(diff)
	}
}

func FuzzDecode(f *testing.F) {
	record, _ := Encode(sample())
	f.Add(record)
	f.Add(record[:len(record)/2])
	f.Fuzz(func(t *testing.T, record []byte) {
		file, err := Decode(record)
		if err != nil {
			return
		}
		for _, s := range file.Sites {
			file.Lines().Position(s.Start, UTF16)
			if len(file.Text(s.Span)) != s.End-s.Start || file.Owner(s.Start) >= len(file.Decls) {
				t.Errorf("site %+v is out of range", s)
			}
		}
		if _, err := Encode(file); err != nil {
			t.Error(err)
		}
	})
}

func FuzzID(f *testing.F) {
	f.Add(`rust a <T as From<"x">>::from~2`)
	f.Add(`typescript a "b.c"."`)
	f.Fuzz(func(t *testing.T, text string) {
		if id := ID(text); len(id.Segments()) == 0 || len(id.Display()) > 3*len(text) {
			t.Errorf("%q has segments %q and shows as %q", text, id.Segments(), id.Display())
		}
	})
}

func TestSitesAreFoundByNameAndByMeaning(t *testing.T) {
	f := &File{}
	for i := range 70_000 {
		name := strconv.Itoa(i % 69_999)
		f.Sites = append(f.Sites, Site{Span: NewSpan(i, i+1), Name: name, Meaning: Meaning{Targets: []Target{{ID: ID(name)}}}})
	}
	f.Sites[5].Targets = append(f.Sites[5].Targets, Target{ID: "0"})
	f.Sites[69_999].Targets = nil
	starts := func(sites iter.Seq[*Site]) (found []int) {
		for s := range sites {
			found = append(found, s.Start)
		}
		return found
	}
	if got := starts(f.SitesNamed("0")); !slices.Equal(got, []int{0, 69_999}) {
		t.Errorf("the sites named 0 start at %v", got)
	}
	if got := starts(f.SitesMeaning("0")); !slices.Equal(got, []int{0, 5}) {
		t.Errorf("the sites that mean 0 start at %v", got)
	}
}
