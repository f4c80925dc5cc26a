package fact

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/fxamacker/cbor/v2"
)

var errMalformed = errors.New("malformed record")

// Source text need not be UTF-8, so strings are stored as bytes.
var (
	encoder, _ = cbor.EncOptions{String: cbor.StringToByteString}.EncMode()
	decoder, _ = cbor.DecOptions{
		ByteStringToString: cbor.ByteStringToStringAllowed,
		MaxArrayElements:   math.MaxInt32,
	}.DecMode()
)

// Encode returns the file's record. Equal files give equal bytes.
func Encode(f *File) ([]byte, error) { return encoder.Marshal(f) }

// Decode reads a record. The file that it returns is safe to use even when the
// record came from elsewhere: its spans and indexes are in range.
func Decode(record []byte) (*File, error) {
	f := new(File)
	if err := decoder.Unmarshal(record, f); err != nil {
		return nil, fmt.Errorf("%w: %w", errMalformed, err)
	}
	if !f.inRange() {
		return nil, fmt.Errorf("%w: a position lies outside %s", errMalformed, f.Path)
	}
	return f, nil
}

func (f *File) inRange() bool {
	ok := true
	check := func(spans ...Span) {
		for _, s := range spans {
			ok = ok && 0 <= s.Start && s.Start <= s.End && s.End <= len(f.Source)
		}
	}
	for i := range f.Decls {
		d := &f.Decls[i]
		check(d.Span, d.NameSpan, d.Doc, NewSpan(d.Body, d.Body))
		ok = ok && TopLevel <= d.Parent && d.Parent < i
	}
	for i := range f.Sites {
		s := &f.Sites[i]
		check(s.Span)
		ok = ok && TopLevel <= s.In && s.In < len(f.Decls)
	}
	for _, imp := range f.Imports {
		check(imp.Span)
	}
	check(f.Comments...)
	check(f.Strings...)
	check(f.Broken...)
	return ok
}

// Sites outnumber all else a hundredfold and repeat their strings, so they are
// packed as varints, each string and list of targets written once.

type packer struct {
	out     []byte
	strings map[string]int
}

func (p *packer) int(n int) { p.out = binary.AppendVarint(p.out, int64(n)) }

// string writes the number of a string seen before, or its negated length and bytes.
func (p *packer) string(s string) {
	if s == "" {
		p.int(0)
	} else if n, ok := p.strings[s]; ok {
		p.int(n)
	} else {
		p.strings[s] = len(p.strings) + 1
		p.int(-len(s))
		p.out = append(p.out, s...)
	}
}

type unpacker struct {
	in      []byte
	strings []string
	bad     bool
}

func (u *unpacker) int() int {
	n, size := binary.Varint(u.in)
	if size <= 0 || n > math.MaxInt32 || n < -math.MaxInt32 {
		u.bad = true
		return 0
	}
	u.in = u.in[size:]
	return int(n)
}

// count reads the length of a list whose items take at least so many bytes each.
func (u *unpacker) count(least int) int {
	n := u.int()
	if n < 0 || n > len(u.in)/least {
		u.bad = true
		return 0
	}
	return n
}

func (u *unpacker) string() string {
	switch n := u.int(); {
	case n == 0:
	case n > len(u.strings) || -n > len(u.in):
		u.bad = true
	case n > 0:
		return u.strings[n-1]
	default:
		s := string(u.in[:-n])
		u.in, u.strings = u.in[-n:], append(u.strings, s)
		return s
	}
	return ""
}

func (u *unpacker) err() error {
	if u.bad || len(u.in) > 0 {
		return errMalformed
	}
	return nil
}

// MarshalBinary packs the sites.
func (sites Sites) MarshalBinary() ([]byte, error) {
	p := packer{out: make([]byte, 0, 24*len(sites)), strings: map[string]int{}}
	p.int(len(sites))
	var last Site
	for i := range sites {
		s := &sites[i]
		p.int(s.Start - last.Start)
		p.int(s.End - s.Start)
		p.int(s.In - last.In)
		p.string(s.Name)
		p.string(s.Same)
		p.int(int(s.Role) | int(s.Flags)<<4)
		bits := int(s.State) | int(s.As)<<3
		if s.Exact {
			bits |= 1 << 2
		}
		p.int(bits)
		if s.State == Undecided {
			p.string(s.Why)
		}
		p.int(len(s.Targets))
		for _, t := range s.Targets {
			p.string(string(t.ID))
			p.string(t.Path)
		}
		last.Start, last.In = s.Start, s.In
	}
	return p.out, nil
}

// UnmarshalBinary unpacks the sites.
func (sites *Sites) UnmarshalBinary(data []byte) error {
	u := unpacker{in: data}
	*sites = make(Sites, u.count(8))
	var last Site
	var targets []Target
	for i := range *sites {
		s := &(*sites)[i]
		s.Start = last.Start + u.int()
		s.End = s.Start + u.int()
		s.In = last.In + u.int()
		s.Name, s.Same = u.string(), u.string()
		bits := u.int()
		s.Role, s.Flags = Role(bits&15), SiteFlags(bits>>4)
		bits = u.int()
		s.State, s.Exact, s.As = State(bits&3), bits&4 != 0, Role(bits>>3)
		if s.State == Undecided {
			s.Why = u.string()
		}
		if n := u.count(2); n > 0 {
			if len(targets) < n {
				targets = make([]Target, max(n, min(len(*sites)-i, 256)))
			}
			s.Targets, targets = targets[:n:n], targets[n:]
			for j := range s.Targets {
				s.Targets[j] = Target{ID(u.string()), u.string()}
			}
		}
		if u.bad {
			break
		}
		last.Start, last.In = s.Start, s.In
	}
	return u.err()
}

// MarshalBinary packs the spans.
func (spans Spans) MarshalBinary() ([]byte, error) {
	if len(spans) == 0 {
		return nil, nil
	}
	var p packer
	p.int(len(spans))
	at := 0
	for _, s := range spans {
		p.int(s.Start - at)
		p.int(s.End - s.Start)
		at = s.End
	}
	return p.out, nil
}

// UnmarshalBinary unpacks the spans.
func (spans *Spans) UnmarshalBinary(data []byte) error {
	u := unpacker{in: data}
	*spans = make(Spans, u.count(2))
	at := 0
	for i := range *spans {
		start := at + u.int()
		at = start + u.int()
		(*spans)[i] = NewSpan(start, at)
	}
	return u.err()
}
