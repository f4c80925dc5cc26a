package fact

import "sort"

// Span is a half-open range of byte offsets.
type Span struct {
	_          struct{} `cbor:",toarray"`
	Start, End int
}

// NewSpan returns the span from start up to end.
func NewSpan(start, end int) Span { return Span{Start: start, End: end} }

// Contains reports whether the offset is in s.
func (s Span) Contains(offset int) bool { return s.Start <= offset && offset < s.End }

// Covers reports whether all of t is in s.
func (s Span) Covers(t Span) bool { return s.Start <= t.Start && t.End <= s.End }

// Empty reports whether s holds no byte.
func (s Span) Empty() bool { return s.End <= s.Start }

// Spans are ordered by start, and do not overlap.
type Spans []Span

// Contain reports whether the offset is in one of the spans.
func (spans Spans) Contain(offset int) bool {
	i := sort.Search(len(spans), func(i int) bool { return spans[i].End > offset })
	return i < len(spans) && spans[i].Contains(offset)
}

// Site is one use of a name that is not known to be local.
type Site struct {
	// Span is the identifier.
	Span
	Name  string
	Role  Role
	Flags SiteFlags
	// Same, when set, promises that all sites of the project with the same
	// value mean the same, so that one question answers for them all.
	Same string
	// In is the index of the declaration that owns the site; see [File.Arrange].
	In int
	Meaning
}

// Sites are the sites of a file. They have a packed encoding of their own.
type Sites []Site

// Is reports whether the site has any of the flags.
func (s *Site) Is(flags SiteFlags) bool { return s.Flags&flags != 0 }

// Use returns the site's role, as corrected by the compiler.
func (s *Site) Use() Role {
	if s.As != 0 {
		return s.As
	}
	return s.Role
}

// Means reports whether the symbol is among the site's targets.
func (s *Site) Means(id ID) bool {
	for _, t := range s.Targets {
		if t.ID == id {
			return true
		}
	}
	return false
}

// SiteFlags are what syntax knows of a site besides its role. The upper eight
// bits are each language's own.
type SiteFlags uint16

const (
	// Member has a receiver or a qualifier: x.name, T::name.
	Member SiteFlags = 1 << iota
	// Fixed has a Meaning that syntax gave it; no compiler is asked.
	Fixed
	// Private is the lowest bit that a language may use for itself.
	Private SiteFlags = 1 << 8
)

// Role is how a site uses its name.
type Role uint8

// The roles of sites.
const (
	RoleCall Role = iota + 1
	RoleValue
	RoleType
	RoleImport // also a re-export
	RoleWrite
	RoleExtends     // a base class, a supertrait, an embedded type
	RoleImplements  // the interface in an implements clause, the trait of an impl
	RoleImplementor // the type that an impl block is for
)

var roleNames = [...]string{"", "call", "value", "type", "import", "write", "extends", "implements", "type"}

func (r Role) String() string {
	if int(r) >= len(roleNames) {
		return ""
	}
	return roleNames[r]
}

// Meaning is what a compiler said of a site.
type Meaning struct {
	State State
	// Targets are the symbols meant, ordered by ID; several for a call on a union.
	Targets []Target
	// Exact is set when the call cannot reach an override or implementation of
	// its target: super.m(), or a trait's method on a concrete type.
	Exact bool
	// As replaces the role where syntax could not tell: a Go conversion looks
	// like a call.
	As Role
	// Why gives, for an undecided site, the cause and the remedy.
	Why string
}

// Target is a symbol that a site means.
type Target struct {
	ID ID
	// Path is the file with the declaration that the compiler named; empty for
	// a dependency's symbol.
	Path string
}

// State is how far a site is resolved.
type State uint8

const (
	// Pending has not been answered for at the tree's present content.
	Pending State = iota
	// Resolved means exactly its targets. With none it means something that
	// has no symbol, such as a local variable or a builtin.
	Resolved
	// Undecided could mean anything of its name. Its targets, if any, are among what it means.
	Undecided
)

// Gap is a place of which an answer cannot be sure.
type Gap struct {
	// Repo is set in an answer from several repositories.
	Repo string `json:"repo,omitempty"`
	Path string `json:"path"`
	// Reason names the cause and the remedy.
	Reason string `json:"reason"`
}
