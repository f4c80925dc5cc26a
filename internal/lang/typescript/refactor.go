package typescript

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/lexical"
)

var (
	_ lang.Abbreviator = (*language)(nil)
	_ lang.LooseKeys   = (*language)(nil)
	_ lang.Positional  = (*language)(nil)
	_ lang.Repeater    = (*language)(nil)
	_ lang.Structural  = (*language)(nil)
)

// Unnamed leaves the names that callers do see: a destructured parameter's keys,
// and a constructor's parameter that declares a property.
func (*language) Unnamed(signature string) (string, []string) {
	return lang.CutParameters(signature, func(before, after string) bool {
		starts := strings.HasSuffix(before, "(") || strings.HasSuffix(before, ",") || strings.HasSuffix(before, "...")
		return starts && strings.IndexAny(after, ":?,)=") == 0
	})
}

var optional = regexp.MustCompile(`^(\.\.\.|[\w$]+\?|([\w$]+|\{[^}]*\})(:[^,=]+)?=[^>])`)

// IsOptional goes by the first, which is a rest, is marked, or has a default.
func (*language) IsOptional(parameters string) bool { return optional.MatchString(parameters) }

// Rewrites spells a shorthand out where its other half has users that are not among the places.
func (*language) Rewrites(sym lang.Symbol, places []lang.Use) []lang.Rewrite {
	// The places that reach the symbol through a property need that renamed too.
	keysFollow := !isMember(sym) && slices.ContainsFunc(places, func(p lang.Use) bool {
		origin, imported := extract.OriginOf(p.File, p.Site)
		return p.Is(fact.Member) && p.State == fact.Resolved && (!imported || origin.Name != p.Name)
	})
	rewrites := make([]lang.Rewrite, len(places))
	for n, p := range places {
		switch {
		case p.Is(extract.Shorthand) && p.Is(extract.Contextual):
			rewrites[n] = lang.KeyHalf
		case p.Is(extract.Shorthand) && p.Role != fact.RoleImport && !keysFollow && rewrites[n] == lang.WholeWord:
			rewrites[n] = lang.ValueHalf
		case p.Is(extract.Pattern) && p.Role != fact.RoleImport && byteAfter(p.File, p.End) != ':' && p.File.DeclaredAt(p.Start) == nil:
			if scope := scopeOf(p); !areAllListed(p, scope, places) {
				rewrites[n] = lang.KeyHalf
				for i, other := range places {
					if other.File.Path == p.File.Path && scope.Covers(other.Span) && isDestructured(other) {
						rewrites[i] = lang.Untouched
					}
				}
			}
		}
	}
	return rewrites
}

// Stated has the members of a class's bases, those that a literal's method is
// expected to be, and those of the classes that either is given for.
func (*language) Stated(facts lang.Facts, member lang.Symbol) []lang.Symbol {
	stated := lang.Bases(facts, member)
	for _, expected := range slices.Clone(stated) {
		stated = append(stated, lang.Overridden(facts, expected)...)
	}
	return slices.Concat(stated, lang.Overridden(facts, member), newMatcher(facts).stoodInFor(member))
}

// Repeats finds closing tags. One goes with the last tag before it that is spelled the same.
func (*language) Repeats(f *fact.File, sites []*fact.Site) []*fact.Site {
	if !strings.Contains(f.Source, "</") {
		return nil
	}
	var repeats []*fact.Site
	opened := map[string]*fact.Site{}
	for word := range occurrences(f, fact.NewSpan(0, len(f.Source)), sites[0].Name) {
		start := word.Start
		for start > 0 && (lexical.IsScriptWordByte(f.Source[start-1]) || f.Source[start-1] == '.') {
			start--
		}
		tag := f.Source[start:word.End]
		switch before := f.Source[:start]; {
		case f.Strings.Contain(start):
		case strings.HasSuffix(before, "</") && opened[tag] != nil:
			repeat := *opened[tag]
			repeat.Span = word
			repeats = append(repeats, &repeat)
		case strings.HasSuffix(before, "<"):
			opened[tag] = nil
			if i := slices.IndexFunc(sites, func(s *fact.Site) bool { return s.Span == word }); i >= 0 {
				opened[tag] = sites[i]
			}
		}
	}
	return repeats
}

// scopeOf returns a span that holds all uses of the variable that a pattern binds.
func scopeOf(pattern lang.Use) fact.Span {
	if pattern.In == fact.TopLevel {
		return fact.NewSpan(0, len(pattern.File.Source))
	}
	return pattern.File.Decls[pattern.In].Span
}

// areAllListed reports whether each word in a scope that may be a pattern's variable is one of the places.
func areAllListed(pattern lang.Use, scope fact.Span, places []lang.Use) bool {
	for word := range occurrences(pattern.File, scope, pattern.Name) {
		isProperty := strings.HasSuffix(pattern.File.Source[:word.Start], ".") && !strings.HasSuffix(pattern.File.Source[:word.Start], "...")
		if !isProperty && !slices.ContainsFunc(places, func(p lang.Use) bool { return p.Start == word.Start && p.File.Path == pattern.File.Path }) {
			return false
		}
	}
	return true
}

// isDestructured reports whether a site reaches a member through a pattern's variable.
func isDestructured(p lang.Use) bool {
	before := strings.TrimSuffix(p.File.Source[:p.Start], "...")
	return p.Is(fact.Member) && !p.Is(extract.Pattern|extract.Contextual) && strings.LastIndexAny(before, ".'\"`") != len(before)-1
}

var (
	// plainData starts a value that is no function.
	plainData = regexp.MustCompile("^\\s*[:=]\\s*(['\"`\\[\\d]|true\\b|false\\b)")
	attribute = regexp.MustCompile(`^=['"{]`)
)

// Keys finds by their spelling the keys of object literals, of which only methods have
// sites, JSX attributes, and indexes such as T["name"]. A class's member has only the last.
func (*language) Keys(f *fact.File, member lang.Symbol) []lang.Use {
	var keys []lang.Use
	for word := range occurrences(f, fact.NewSpan(0, len(f.Source)), member.Name) {
		from, to := f.SitesIn(word)
		d, rest := f.DeclaredAt(word.Start), f.Source[word.End:]
		indexes := isIndex(f, word)
		if (f.Strings.Contain(word.Start) || !member.Is(fact.Abstract)) && !indexes || from < to && !f.Sites[from].Is(extract.Shorthand) || d != nil && (d.Kind != fact.Field || d.Is(fact.Abstract)) ||
			member.Kind.IsCode() && plainData.MatchString(rest) {
			continue
		}
		flags := fact.Member | extract.Contextual
		switch next := byteAfter(f, word.End); {
		case indexes, attribute.MatchString(rest) && strings.HasSuffix(f.Path, "x") && !strings.HasSuffix(f.Source[:word.Start], "-"):
		case next != ':' && next != ',' && next != '}' || !startsMember(f, word.Start):
			continue
		case next != ':':
			flags |= extract.Shorthand
		}
		site := &fact.Site{Span: word, Name: member.Name, Role: fact.RoleWrite, Flags: flags, In: f.Owner(word.Start)}
		site.State, site.Why = fact.Undecided, "keys of literals, JSX attributes and indexes are not resolved; check whether each is of this type"
		keys = append(keys, lang.Use{Site: site, File: f})
	}
	return keys
}

// indexing ends the text before a string that names a member: an index, or what a spy or a mapped type takes.
var indexing = regexp.MustCompile(`([\w$>\])]\[|\b(spyOn|spy|stub|mock\.method)\([^,;]+,\s*|\b(Pick|Omit)<[^;=]+[,|]\s*)['"]$`)

// isIndex reports whether a word is all of such a string.
func isIndex(f *fact.File, word fact.Span) bool {
	const longest = 200
	return strings.IndexAny(f.Source[word.End:min(word.End+1, len(f.Source))], `'"`) == 0 && indexing.MatchString(f.Source[max(0, word.Start-longest):word.Start])
}

// startsMember reports whether an offset is at the start of an item in braces, other than JSX's or a placeholder's.
func startsMember(f *fact.File, offset int) bool {
	depth, first := 0, true
	for at := offset - 1; at >= 0; at-- {
		c := f.Source[at]
		if c <= ' ' || f.Comments.Contain(at) {
			continue
		}
		if first && (c != '{' && c != ',' || f.Strings.Contain(at)) {
			return false
		}
		switch first = false; {
		case strings.IndexByte("([{)]}", c) < 0 || f.Strings.Contain(at):
		case c == ')' || c == ']' || c == '}':
			depth++
		case depth > 0:
			depth--
		default:
			before := f.Source[:at]
			inJSX := strings.HasSuffix(f.Path, "x") && (strings.HasSuffix(before, "=") || strings.HasSuffix(before, ">"))
			return c == '{' && !inJSX && !strings.HasSuffix(before, "$")
		}
	}
	return false
}

// byteAfter returns the first byte of code from an offset on, or 0.
func byteAfter(f *fact.File, offset int) byte {
	for ; offset < len(f.Source); offset++ {
		if c := f.Source[offset]; c > ' ' && !f.Comments.Contain(offset) {
			return c
		}
	}
	return 0
}

// occurrences yields where a name stands as a whole word outside comments.
func occurrences(f *fact.File, in fact.Span, name string) iter.Seq[fact.Span] {
	return func(yield func(fact.Span) bool) {
		for at := in.Start; name != ""; at += len(name) {
			i := strings.Index(f.Source[at:in.End], name)
			if i < 0 {
				return
			}
			at += i
			end := at + len(name)
			whole := (at == 0 || !lexical.IsScriptWordByte(f.Source[at-1])) && (end == len(f.Source) || !lexical.IsScriptWordByte(f.Source[end]))
			if whole && !f.Comments.Contain(at) && !yield(fact.NewSpan(at, end)) {
				return
			}
		}
	}
}
