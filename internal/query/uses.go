package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
)

// defaultName is the name under which a module exports its main value. Every
// module has one, so a rename through it says little about what a site means.
const defaultName = "default"

// spelling is one name that a symbol's sites can have.
type spelling struct {
	name string
	// path is the only file in which the name holds; empty for all.
	path string
}

// spellings returns the names of a symbol's sites, each with whether it is
// reason enough to list an undecided site.
func (g *Graph) spellings(sym lang.Symbol) map[spelling]bool {
	found := map[spelling]bool{}
	var add func(s spelling, telling bool)
	add = func(s spelling, telling bool) {
		if was, seen := found[s]; seen && (was || !telling) {
			return
		}
		found[s] = telling
		for _, path := range g.Paths(index.Renames, s.name) {
			if s.path != "" && s.path != path || g.Entry(path).Language != sym.ID.Language() {
				continue
			}
			f := g.File(path)
			if f == nil {
				continue
			}
			for _, r := range f.Renames {
				if r.From == s.name {
					next := spelling{r.To, path}
					if r.Exported {
						next.path = ""
					}
					add(next, telling && r.To != defaultName)
				}
			}
		}
	}
	for _, name := range semantics(sym).Spellings(sym) {
		add(spelling{name: name}, true)
	}
	return found
}

func hasRole(s *fact.Site, roles []fact.Role) bool {
	return len(roles) == 0 || slices.Contains(roles, s.Role)
}

// Uses returns the sites that mean a symbol.
func (g *Graph) Uses(sym lang.Symbol, roles ...fact.Role) []lang.Use {
	sure, _ := g.spelledUses(sym, roles)
	return sure
}

// uses returns the sites that mean a symbol, and those that may. The gaps for
// pending ones are made here; those for undecided ones are the caller's choice.
func (g *Graph) uses(sym lang.Symbol, roles []fact.Role) (sure, unsure []lang.Use) {
	sure, unsure = g.spelledUses(sym, roles)
	for _, use := range g.guessed(sym) {
		if hasRole(use.Site, roles) {
			unsure = append(unsure, use)
		}
	}
	// A name can hold both in one file and in all.
	slices.SortFunc(unsure, func(a, b lang.Use) int { return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), a.Start-b.Start) })
	return sure, slices.CompactFunc(unsure, func(a, b lang.Use) bool { return a.File.Path == b.File.Path && a.Start == b.Start })
}

// spelledUses is like uses, for the sites that have one of the symbol's spellings.
func (g *Graph) spelledUses(sym lang.Symbol, roles []fact.Role) (sure, unsure []lang.Use) {
	language, rules := sym.ID.Language(), semantics(sym)
	for _, path := range g.Paths(index.Uses, string(sym.ID)) {
		if f := g.File(path); f != nil {
			for site := range f.SitesMeaning(sym.ID) {
				if hasRole(site, roles) {
					sure = append(sure, lang.Use{Site: site, File: f})
				}
			}
		}
	}
	for s, telling := range g.spellings(sym) {
		if telling {
			g.doubtFlawed(language, s, sym)
		}
		for _, use := range g.uncertain(language, s) {
			if hasRole(use.Site, roles) && g.Meaning(use.File, use.Site).State != fact.Resolved && telling &&
				!use.Means(sym.ID) && rules.MayMean(use, sym) {
				unsure = append(unsure, use)
			}
		}
	}
	return sure, unsure
}

// spellingIn is a spelling in the files of one language.
type spellingIn struct {
	language string
	spelling
}

// uncertain returns the sites of a spelling whose meaning is not to be relied on.
func (g *Graph) uncertain(language string, s spelling) []lang.Use {
	found, ok := g.uncertainSites[spellingIn{language, s}]
	if ok {
		return found
	}
	for _, path := range g.Paths(index.Spellings, s.name) {
		if e := g.Entry(path); e.Certain() || e.Language != language || s.path != "" && s.path != path {
			continue
		}
		if f := g.File(path); f != nil {
			for site := range f.SitesNamed(s.name) {
				if site.State != fact.Resolved || f.Unverified != "" {
					found = append(found, lang.Use{Site: site, File: f})
				}
			}
		}
	}
	g.uncertainSites[spellingIn{language, s}] = found
	return found
}

// doubtFlawed makes a gap of each file that may hide a name: one that was not
// read, or that did not parse and has the name anywhere in its text. A parser
// that lost its way makes no site, so the sites cannot tell. If a symbol is
// given, only the files that could name it count.
func (g *Graph) doubtFlawed(language string, s spelling, sym lang.Symbol) {
	privacy, _ := all.Named(language).(lang.Privacy)
	for _, e := range g.Flawed() {
		switch {
		case language != "" && e.Language != language, s.path != "" && s.path != e.Path:
		case privacy != nil && sym.File != nil && privacy.Hides(sym, e.Path):
		case e.Skipped != "":
			g.Doubt(fact.Gap{Path: e.Path, Reason: e.Skipped})
		default:
			if f := g.File(e.Path); f != nil && hasWord(f.Source, s.name) {
				g.Doubt(fact.Gap{Path: e.Path, Reason: brokenSyntax})
			}
		}
	}
}

func hasWord(text, word string) bool {
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z')
	}
	for at := 0; word != ""; at++ {
		i := strings.Index(text[at:], word)
		if i < 0 {
			break
		}
		if at += i; !inWord(at-1) && !inWord(at+len(word)) {
			return true
		}
	}
	return false
}

// doubtSite makes a gap of an undecided site that an answer lists.
func (g *Graph) doubtSite(use lang.Use) {
	if use.State == fact.Undecided {
		g.Doubt(fact.Gap{Path: use.File.Path, Reason: cmp.Or(use.Why, "the compiler cannot tell what a name here means")})
	}
}

// Spelled returns the sites of a language that are spelled so. The empty
// language stands for all.
func (g *Graph) Spelled(language, name string, roles ...fact.Role) []lang.Use {
	g.doubtFlawed(language, spelling{name: name}, lang.Symbol{})
	var found []lang.Use
	for _, path := range g.Paths(index.Spellings, name) {
		if language != "" && g.Entry(path).Language != language {
			continue
		}
		f := g.File(path)
		if f == nil {
			continue
		}
		for s := range f.SitesNamed(name) {
			if hasRole(s, roles) {
				g.Meaning(f, s)
				found = append(found, lang.Use{Site: s, File: f})
			}
		}
	}
	return found
}
