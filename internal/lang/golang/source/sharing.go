package source

import (
	"encoding/base64"
	"encoding/binary"
	"go/ast"
	"path"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sextant-nav/sextant/index/fact"
)

// operand stands for the type of an expression: two expressions with equal
// operands have the same type, whatever it is. The zero value says nothing.
type operand struct {
	hash uint64
	// local is set when no other file can have the same.
	local bool
}

func (o operand) known() bool { return o.hash != 0 }

// then returns the operand after a step such as a selection or a call.
func (o operand) then(step string) operand {
	if o.known() {
		o.hash = (o.hash^o.hash>>29)*0x9e3779b97f4a7c15 ^ xxhash.Sum64String(step)
	}
	return o
}

// sharing gives sites their Same.
//
// That of a name which scopes alone decide is "view|container name", from which
// [PackageOf] reads the container. That of a selection is a hash of its operand
// and name, so every t.Run on a *testing.T is one question.
type sharing struct {
	// view is the same for files in which a name of the project means the same.
	view   string
	file   operand
	locals int
	names  map[[2]string]string
	// seen holds the first site of each selection in the file.
	seen map[uint64]int
}

func newSharing(f *fact.File, header Header, dots []string) sharing {
	view := header.Constraint.String() + strings.Join(dots, " ")
	switch {
	case len(f.Broken) > 0 || header.Constraint.Ignored():
		view += f.Path
	case Unlisted(f.Path):
		view += path.Dir(f.Path) + " " + header.Package
	}
	if view != "" {
		view = fact.Hash(view)[:12]
	}
	if f.Test {
		view += "t"
	}
	return sharing{
		view: view, file: operand{xxhash.Sum64String(f.Path), true},
		names: map[[2]string]string{}, seen: map[uint64]int{},
	}
}

func (s *sharing) fresh() operand {
	s.locals++
	return s.file.then(strconv.Itoa(s.locals))
}

// named returns the Same and the operand of a package's member.
func (s *sharing) named(container, name string) (string, operand) {
	same, ok := s.names[[2]string{container, name}]
	if !ok {
		same = s.view + "|" + container + " " + name
		s.names[[2]string{container, name}] = same
	}
	return same, operand{hash: xxhash.Sum64String(same)}
}

// selection gives the last of the sites the Same of a selection.
func (s *sharing) selection(sites fact.Sites, selected operand) {
	if !selected.known() {
		return
	}
	last := len(sites) - 1
	first, repeated := s.seen[selected.hash]
	if !repeated {
		first, s.seen[selected.hash] = last, last
	}
	if sites[first].Same == "" && (repeated || !selected.local) {
		sites[first].Same = base64.RawStdEncoding.EncodeToString(binary.BigEndian.AppendUint64(nil, selected.hash))
	}
	sites[last].Same = sites[first].Same
}

// member returns the operand of a selection. What is not exported can be
// selected in one package only.
func (x *extractor) member(of operand, name string) operand {
	if !ast.IsExported(name) {
		of = of.then(x.container)
	}
	return of.then(name)
}

// PackageOf returns the import path before a qualified name, or for a bare name
// the container of its own file.
func PackageOf(s *fact.Site) string {
	_, rest, _ := strings.Cut(s.Same, "|")
	return strings.TrimSuffix(rest, " "+s.Name)
}
