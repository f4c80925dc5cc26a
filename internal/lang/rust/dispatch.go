package rust

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// substitution matches where a hover says what Self or a generic parameter is at a call.
var substitution = regexp.MustCompile("(?m)(?:^|, )`?(\\w+)`? = `?([^`\\s,]+)")

// derivable are the traits whose derived impls the server does not land in.
var derivable = lexical.SetOf("Clone Debug Default Hash Ord PartialEq PartialOrd")

// onConcreteType reports whether a use of a trait's own method is on a known type.
// The server lands on the trait when the type is generic or dyn, but also when the
// type's impl keeps the default method, or is derived.
func (l *layout) onConcreteType(ctx context.Context, session lang.Session, f *fact.File, s *fact.Site, method lang.Symbol) (bool, error) {
	trait := lang.DeclOf(method.File, method.Parent)
	if !method.Is(fact.Optional) && !derivable[trait.Name] {
		return false, nil
	}
	hover, err := lang.Hover(ctx, session.Client(), filepath.Join(l.root, f.Path), lang.Position(f, s.Start))
	// The trait's own parameters choose among the type's impls.
	hasSelf := false
	for _, m := range substitution.FindAllStringSubmatch(hover, -1) {
		if (m[1] == "Self" || hasParameter(trait.Signature, m[1])) && !isConcrete(m[2], f, s.Start) {
			return false, err
		}
		hasSelf = hasSelf || m[1] == "Self"
	}
	return hasSelf, err
}

// isConcrete reports whether the outermost part of a type, as the server prints
// it, is known at an offset.
func isConcrete(typ string, f *fact.File, offset int) bool {
	t := token.Scan(typ)
	switch head := t.Text(0); {
	case head == "dyn" || head == "impl" || head == "Self" || head == "<" || head == "{" || head == "_" || strings.HasPrefix(typ, "?"):
		return false
	case t.Kind(0) != token.Word:
		return true
	}
	for i := f.Around(offset); i != fact.TopLevel; i = f.Decls[i].Parent {
		if hasParameter(f.Decls[i].Signature, t.Text(0)) {
			return false
		}
	}
	return true
}

// hasParameter reports whether a signature declares a generic parameter.
func hasParameter(signature, name string) bool {
	if !strings.Contains(signature, name) {
		return false
	}
	t := token.Scan(signature)
	open := t.Find(t.All(), "fn", "impl", "trait") + 1
	if t.Text(open-1) != "impl" {
		open++
	}
	for i, end := open, t.SkipAngles(open); i < end; {
		if (i == open || t.Text(i) == ",") && t.Text(i+1) == name {
			return true
		}
		if nested := t.SkipAngles(i); i > open && nested > i {
			i = nested
		} else {
			i = t.Skip(i)
		}
	}
	return false
}
