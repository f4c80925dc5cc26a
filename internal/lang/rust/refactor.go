package rust

import (
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
)

var (
	_ lang.Abbreviator = language{}
	_ lang.Exporter    = language{}
	_ lang.Positional  = language{}
)

var (
	mutableBinding = regexp.MustCompile(`([(,] ?)mut (\w+ ?[:,)])`)
	visibility     = regexp.MustCompile(`\bpub\b`)
)

// Unnamed also drops a binding's mut, which no caller sees.
func (language) Unnamed(signature string) (string, []string) {
	return lang.CutParameters(mutableBinding.ReplaceAllString(signature, "$1$2"), func(before, after string) bool {
		return (strings.HasSuffix(before, "(") || strings.HasSuffix(before, ",")) && strings.HasPrefix(after, ":") && !strings.HasPrefix(after, "::")
	})
}

// IsOptional is false: a call gives all.
func (language) IsOptional(string) bool { return false }

// Rewrites knows the shorthand T { name }, as a value and as a pattern.
func (language) Rewrites(sym lang.Symbol, places []lang.Use) []lang.Rewrite {
	rewrites := make([]lang.Rewrite, len(places))
	streams := map[string]*token.Stream{}
	for n, place := range places {
		form := extract.FormOf(place.Site)
		if place.Is(fact.Member) || form != extract.FieldUse && form != extract.Unparsed {
			continue
		}
		if streams[place.File.Path] == nil {
			streams[place.File.Path] = token.Scan(place.File.Source)
		}
		switch s := streams[place.File.Path]; {
		case !isShorthand(s, s.At(place.Start)):
		case sym.Kind == fact.Field:
			rewrites[n] = lang.KeyHalf
		default:
			rewrites[n] = lang.ValueHalf
		}
	}
	return rewrites
}

// isShorthand reports whether a name stands alone in the braces after a type's.
func isShorthand(s *token.Stream, i int) bool {
	if next := s.Text(i + 1); next != "," && next != "}" || s.Text(i-1) == ":" {
		return false
	}
	for i--; i >= 0; i-- {
		switch s.Text(i) {
		case ")", "]", "}":
			i = min(i, s.Partner(i))
		case "(", "[":
			return false
		case "{":
			return lexical.IsCapitalized(s.Text(i-1)) || s.Text(i-1) == ">"
		}
	}
	return false
}

// Exports gives what is declared or used with any kind of pub, in the file or a
// module written inside it. Of a dependency's glob the names are unknown.
func (language) Exports(repo lang.Repository) func(*fact.File) []string {
	links := newLinker(repo, nil)
	var exports func(f *fact.File, seen map[string]bool) []string
	exports = func(f *fact.File, seen map[string]bool) []string {
		seen[f.Path] = true
		names := publicItems(f)
		s := token.Scan(f.Source)
		for _, i := range f.Imports {
			r, last := s.Within(i.Span), i.Module[strings.LastIndex(i.Module, ":")+1:]
			switch {
			case !isPublicUse(s, r.From):
			case s.Text(r.To) == "as":
				names = append(names, s.Name(r.To+1))
			case !strings.HasSuffix(f.Text(i.Span), "*"):
				names = append(names, last)
			default:
				switch from := repo.File(links.link(f, i, true).Name); {
				case lexical.IsCapitalized(last):
					names = append(names, variantsOf(repo, last)...)
				case from != nil && from.Path == f.Path:
					names = append(names, publicItems(f)...)
				case from != nil && !seen[from.Path]:
					names = append(names, exports(from, seen)...)
				}
			}
		}
		return names
	}
	return func(f *fact.File) []string { return exports(f, map[string]bool{}) }
}

func publicItems(f *fact.File) []string {
	var items []lang.Symbol
	for i := range f.Decls {
		sym := lang.DeclOf(f, i)
		inModule := sym.Parent == fact.TopLevel || f.Decls[sym.Parent].Kind == fact.Module
		if inModule && sym.Kind != fact.Impl && !sym.IsTest() && visibility.MatchString(attributesOf(sym)) {
			items = append(items, sym)
		}
	}
	var names []string
	for _, item := range lang.Distinct(items) {
		names = append(names, item.Name)
	}
	return names
}

func variantsOf(repo lang.Repository, enum string) []string {
	var names []string
	for _, owner := range repo.Named(enum) {
		for i := range owner.File.Decls {
			if d := &owner.File.Decls[i]; d.Kind == fact.Variant && d.Owner == owner.ID {
				names = append(names, d.Name)
			}
		}
	}
	return names
}

// isPublicUse reports whether the use item or extern crate around a token starts with pub.
func isPublicUse(s *token.Stream, i int) bool {
	i = importKeyword(s, i)
	return s.ItemStart(i) < i
}

// Takes is true of paths and macros, but for those in a macro's definition, which never resolve.
func (language) Takes(use lang.Use) bool {
	form := extract.FormOf(use.Site)
	return form != extract.MethodCall && form != extract.FieldUse && !use.Is(fact.Fixed)
}
