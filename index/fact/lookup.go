package fact

import (
	"hash/maphash"
	"iter"
	"strings"
	"sync"
)

// lookup finds the items of a list by a text. It is a hash table that is built when
// first asked, and holds only indexes, so that it is small beside the list.
type lookup struct {
	once sync.Once
	// first leads from a hash to its first entry. Entries count from 1.
	first   []int32
	entries []lookupEntry
}

type lookupEntry struct{ item, next int32 }

var lookupSeed = maphash.MakeSeed()

func (l *lookup) slot(text string) *int32 {
	return &l.first[maphash.String(lookupSeed, text)%uint64(len(l.first))]
}

// find yields, in order, the indexes of those of n items that have a text. Item i
// has the texts that textOf gives for j from 0, until it returns false.
func (l *lookup) find(n int, text string, textOf func(i, j int) (string, bool)) iter.Seq[int] {
	l.once.Do(func() {
		l.first, l.entries = make([]int32, n/2+1), make([]lookupEntry, 1, n+1)
		for i := n - 1; i >= 0; i-- {
			for j := 0; ; j++ {
				text, ok := textOf(i, j)
				if !ok {
					break
				}
				if slot := l.slot(text); *slot == 0 || l.entries[*slot].item != int32(i) {
					l.entries, *slot = append(l.entries, lookupEntry{int32(i), *slot}), int32(len(l.entries))
				}
			}
		}
	})
	has := func(i int) bool {
		for j := 0; ; j++ {
			if found, ok := textOf(i, j); !ok || found == text {
				return ok
			}
		}
	}
	return func(yield func(int) bool) {
		for at := *l.slot(text); at != 0; at = l.entries[at].next {
			if i := int(l.entries[at].item); has(i) && !yield(i) {
				return
			}
		}
	}
}

func (f *File) sitesAt(indexes iter.Seq[int]) iter.Seq[*Site] {
	return func(yield func(*Site) bool) {
		for i := range indexes {
			if !yield(&f.Sites[i]) {
				return
			}
		}
	}
}

// SitesNamed yields, in order, the sites that are spelled so. The file must not change afterwards.
func (f *File) SitesNamed(name string) iter.Seq[*Site] {
	return f.sitesAt(f.sitesByName.find(len(f.Sites), name, func(i, j int) (string, bool) { return f.Sites[i].Name, j == 0 }))
}

// SitesMeaning yields, in order, the sites that mean a symbol. The file must not change afterwards.
func (f *File) SitesMeaning(id ID) iter.Seq[*Site] {
	return f.sitesAt(f.sitesByMeaning.find(len(f.Sites), string(id), func(i, j int) (string, bool) {
		if targets := f.Sites[i].Targets; j < len(targets) {
			return string(targets[j].ID), true
		}
		return "", false
	}))
}

// DeclsOf yields, in order, the indexes of the declarations with an ID. The file must not change afterwards.
func (f *File) DeclsOf(id ID) iter.Seq[int] {
	return f.declsByID.find(len(f.Decls), string(id), func(i, j int) (string, bool) { return string(f.Decls[i].ID), j == 0 })
}

// DeclsNamed is like [File.DeclsOf], for an own name.
func (f *File) DeclsNamed(name string) iter.Seq[int] {
	return f.declsByName.find(len(f.Decls), name, func(i, j int) (string, bool) { return f.Decls[i].Name, j == 0 })
}

// DeclsOwnedBy is like [File.DeclsOf], for an Owner.
func (f *File) DeclsOwnedBy(owner ID) iter.Seq[int] {
	return f.declsByOwner.find(len(f.Decls), string(owner), func(i, j int) (string, bool) { return string(f.Decls[i].Owner), j == 0 })
}

// Holds reports whether the source has a text anywhere. The answer is remembered, so
// it is for the few fixed texts that are asked about for each symbol of a file.
func (f *File) Holds(text string) bool {
	held, ok := f.held.Load(text)
	if !ok {
		held = strings.Contains(f.Source, text)
		f.held.Store(text, held)
	}
	return held.(bool)
}
