package query

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// SymbolName is a symbol's name as people write it, taken apart.
type SymbolName struct {
	text string
	// parts has at least one element; the last is the own name.
	parts []string
	// trait is that of a Rust name like <T as Trait>::f.
	trait string
}

var (
	// receiverPattern matches the (*T) of (*T).M, and the (t *T) of a Go header.
	receiverPattern  = regexp.MustCompile(`\(\s*(?:\w+\s+)?[*&]?\s*([^()*\s]+)\s*\)\s*(?:\.|\s)\s*`)
	argumentsPattern = regexp.MustCompile(`!?(\([^()]*\))?$`)
	genericsPattern  = regexp.MustCompile(`(.)[<\[].*$`)
	// hashPattern matches the # of Class#member, but not that of a #private name.
	hashPattern = regexp.MustCompile(`([^.#])#`)
)

// parseName reads Save, core.BaseApp.Save, (*BaseApp).Save, Searcher::new,
// Context#json, Save() and the like. It accepts any text.
func parseName(text string) SymbolName {
	name := SymbolName{text: text}
	text = strings.TrimPrefix(text, "new ")
	text = receiverPattern.ReplaceAllString(strings.ReplaceAll(text, "::<", "<"), "$1.")
	text = argumentsPattern.ReplaceAllString(text, "")
	for _, segment := range fact.SplitNamePath(hashPattern.ReplaceAllString(text, "$1.")) {
		if _, trait, ok := strings.Cut(segment, " as "); ok {
			name.trait = strings.TrimSuffix(trait, ">")
		}
		if plain := plainPart(segment); plain != "" && plain != "prototype" && plain != "crate" {
			name.parts = append(name.parts, strings.Split(plain, "/")...)
		}
	}
	if len(name.parts) == 0 {
		name.parts = []string{text}
	}
	return name
}

// plainPart reduces a segment to a bare name: no quotes, pointer or type arguments.
func plainPart(segment string) string {
	if strings.HasPrefix(segment, `"`) {
		return fact.PlainSegment(segment)
	}
	return genericsPattern.ReplaceAllString(strings.TrimLeft(fact.PlainSegment(segment), "*& "), "$1")
}

// Own returns the last part of the name.
func (n SymbolName) Own() string { return n.parts[len(n.parts)-1] }

// closeness says how well a name fits a symbol.
type closeness int

const (
	noFit closeness = iota
	// partial leaves out the start of the symbol's name path.
	partial
	// whole has all of the name path, and perhaps some of the container.
	whole
)

func (n SymbolName) fit(sym lang.Symbol) closeness {
	if sym.Kind == fact.Test && sym.Name == n.text {
		return whole
	}
	_, container, namePath := sym.ID.Split()
	if n.trait != "" && !strings.Contains(namePath, " as "+n.trait) {
		return noFit
	}
	segments := fact.SplitNamePath(namePath)
	parts := n.parts
	for ; len(parts) > 0 && len(segments) > 0; parts, segments = parts[:len(parts)-1], segments[:len(segments)-1] {
		part := parts[len(parts)-1]
		if plainPart(segments[len(segments)-1]) != part && (len(parts) < len(n.parts) || part != strings.TrimPrefix(sym.Name, "#")) {
			return noFit
		}
	}
	if len(segments) > 0 {
		return partial
	}
	// What is left names the container. People skip the modules that an item is
	// re-exported from, so any of its parts will do, in order.
	within := strings.FieldsFunc(strings.ReplaceAll(container, "-", "_"), func(r rune) bool { return r == '/' || r == ':' || r == '.' })
	for _, part := range parts {
		i := slices.Index(within, strings.ReplaceAll(part, "-", "_"))
		if i < 0 { // a package often goes by one word of its folder's name: yaml for go-yaml
			i = slices.IndexFunc(within, func(folder string) bool { return sym.File == nil && slices.Contains(strings.Split(folder, "_"), part) })
		}
		if i < 0 && (part != "std" || len(within) == 0 || within[0] != "core" && within[0] != "alloc") {
			return noFit
		}
		within = within[i+1:]
	}
	return whole
}

// isEmbedding reports whether a symbol is a field that only names its type, as in Go.
func isEmbedding(sym lang.Symbol) bool {
	if sym.Kind != fact.Field || sym.File == nil {
		return false
	}
	from, to := sym.File.SitesIn(sym.NameSpan)
	return from < to && sym.File.Sites[from].Role == fact.RoleExtends
}

// yields reports whether a symbol shares its name with one that people mean by it:
// a constructor with its class, or a field with its accessor.
func yields(sym lang.Symbol) bool {
	return sym.Kind == fact.Constructor && sym.Name == sym.Owner.Name() || sym.Kind == fact.Field && strings.HasSuffix(string(sym.ID), "~2")
}

// choose returns the symbols that the name could mean. Declarations that cannot
// be named from outside count only when there is no other. A qualified name, or
// with preferWhole any name, means a symbol that it spells out in full rather
// than one that it merely ends.
func (n SymbolName) choose(symbols []lang.Symbol, preferWhole bool) []lang.Symbol {
	var chosen []lang.Symbol
	best := 0
	for _, sym := range symbols {
		fit := n.fit(sym)
		if fit == noFit {
			continue
		}
		rank := 1
		if fit == whole && (preferWhole || len(n.parts) > 1) {
			rank++
		}
		if !sym.Is(fact.Local) && sym.Kind != fact.Impl && sym.Kind != fact.Test && sym.Kind != fact.Module && !isEmbedding(sym) && !yields(sym) {
			rank += 2
		}
		// Where a field and a method share a name, the separator tells them apart.
		if rank *= 2; strings.Contains(n.text, "::"+sym.Name) == strings.Contains(string(sym.ID), "::"+sym.Name) && len(n.parts) > 1 {
			rank++
		}
		if rank > best {
			best, chosen = rank, nil
		}
		if rank == best {
			chosen = append(chosen, sym)
		}
	}
	return chosen
}
