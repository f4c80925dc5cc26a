package typescript

import (
	"slices"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
)

// mostKeyHops bounds the declarations, one naming the next, through which a key's values are followed.
const mostKeyHops = 4

// Guesses finds the a[key] whose key can be a member's name, by what any file says of
// the key. Declarations are followed by their names, so no compiler is asked.
func (*language) Guesses(facts lang.Facts) func(lang.Symbol) []lang.Use {
	keys := sync.OnceValue(func() *computedKeys { return readComputedKeys(facts) })
	return func(sym lang.Symbol) []lang.Use {
		if sym.File == nil || sym.Kind.IsType() || sym.Kind == fact.Test || strings.HasPrefix(sym.Name, "#") {
			return nil
		}
		var uses []lang.Use
		if sym.Owner != "" || extract.ParseShape(sym.Shape).Literal || sym.Is(fact.Exported) {
			uses = slices.DeleteFunc(slices.Clone(keys().byName[sym.Name]), func(use lang.Use) bool {
				return sym.Owner == "" && sym.Is(fact.Exported) && !isPassedOn(sym) && !mayHoldModule(use.File)
			})
		}
		if sym.Owner != "" && sym.Kind.IsCode() && sym.Kind != fact.Constructor {
			uses = append(uses, keys().byOwner[sym.Owner.Name()]...)
		}
		return uses
	}
}

// computedKeys holds the sites with computed keys, by a name that the key can
// be, and by the name of a type or an object whose every member it can name.
type computedKeys struct {
	facts           lang.Facts
	byName, byOwner map[string][]lang.Use
}

func readComputedKeys(facts lang.Facts) *computedKeys {
	keys := &computedKeys{facts, map[string][]lang.Use{}, map[string][]lang.Use{}}
	for _, f := range facts.Needing(extract.Computes) {
		for _, computed := range extract.ComputedIn(f) {
			site := *computed.Site
			site.Meaning = fact.Meaning{State: fact.Undecided, Why: extract.WhyComputed}
			keys.add(lang.Use{Site: &site, File: f}, computed.Values, computed.Keys)
		}
	}
	return keys
}

// add files a site under all that some declarations lead to.
func (c *computedKeys) add(use lang.Use, values, owners []string) {
	followed, names := map[string]bool{}, map[string]bool{}
	for range mostKeyHops {
		var next []string
		for _, name := range values {
			if followed[name] {
				continue
			}
			followed[name] = true
			for _, sym := range c.declared(name) {
				held := heldBy(sym)
				next, owners = append(next, held.values...), append(owners, held.owners...)
				for _, text := range held.strings {
					names[text] = true
				}
			}
		}
		values = next
	}
	for name := range names {
		c.byName[name] = append(c.byName[name], use)
	}
	// What a type inherits is among its keys.
	for i := 0; i < len(owners); i++ {
		if slices.Index(owners, owners[i]) < i {
			continue
		}
		c.byOwner[owners[i]] = append(c.byOwner[owners[i]], use)
		for _, sym := range c.declared(owners[i]) {
			for _, base := range lang.HeritageSites(sym) {
				owners = append(owners, base.Name)
			}
		}
	}
}

func (c *computedKeys) declared(name string) []lang.Symbol {
	return slices.DeleteFunc(c.facts.Named(name), func(s lang.Symbol) bool { return s.File.Language != extract.Language })
}

// holding is what a declaration's value or type is made of.
type holding struct {
	strings []string
	// values are the names that it uses, and owners those after "keyof".
	values, owners []string
}

// heldBy reads a declaration. Of a function only the header counts, and a type
// or an object with methods is no set of keys.
func heldBy(sym lang.Symbol) (h holding) {
	f, span := sym.File, fact.NewSpan(sym.NameSpan.End, sym.Span.End)
	switch {
	case sym.Kind == fact.Class, sym.Kind == fact.Interface, sym.Kind == fact.Module, sym.Kind == fact.Test:
		return h
	case sym.Kind.IsCode() && sym.Body > 0:
		span.End = sym.Body
	}
	isOwn := func(offset int) bool {
		d := &f.Decls[f.Around(offset)]
		return d.ID == sym.ID || !d.Kind.IsCode()
	}
	first, _ := slices.BinarySearchFunc(f.Strings, span.Start, func(s fact.Span, offset int) int { return s.Start - offset })
	for _, s := range f.Strings[first:] {
		if !span.Covers(s) {
			break
		}
		if isOwn(s.Start) {
			h.strings = append(h.strings, strings.Trim(f.Text(s), "'\"`"))
		}
	}
	for from, to := f.SitesIn(span); from < to; from++ {
		site := &f.Sites[from]
		before := strings.TrimSuffix(strings.TrimSpace(f.Source[span.Start:site.Start]), " typeof")
		switch {
		case site.Role == fact.RoleCall || !isOwn(site.Start):
		case strings.HasSuffix(before, "keyof"):
			h.owners = append(h.owners, site.Name)
		default:
			h.values = append(h.values, site.Name)
		}
	}
	return h
}
