package fact

import (
	"hash/maphash"
	"iter"
	"sync"
)

// siteLookup finds sites by a short hash of a text, since a scan of the hashes
// touches a fiftieth of the memory that a scan of the sites would.
type siteLookup struct {
	once   sync.Once
	hashes []uint16
}

var lookupSeed = maphash.MakeSeed()

// anyText is the hash of a site that has to be looked at whatever is sought.
const anyText = 0

func shortHash(text string) uint16 { return uint16(maphash.String(lookupSeed, text)) }

func (l *siteLookup) find(sites Sites, text string, hash func(*Site) uint16, match func(*Site) bool) iter.Seq[*Site] {
	l.once.Do(func() {
		l.hashes = make([]uint16, len(sites))
		for i := range sites {
			l.hashes[i] = hash(&sites[i])
		}
	})
	return func(yield func(*Site) bool) {
		sought := shortHash(text)
		for i, h := range l.hashes {
			if (h == sought || h == anyText) && match(&sites[i]) && !yield(&sites[i]) {
				return
			}
		}
	}
}

// SitesNamed yields, in order, the sites that are spelled so. The file must not change afterwards.
func (f *File) SitesNamed(name string) iter.Seq[*Site] {
	hash := func(s *Site) uint16 { return shortHash(s.Name) }
	return f.byName.find(f.Sites, name, hash, func(s *Site) bool { return s.Name == name })
}

// SitesMeaning yields, in order, the sites that mean a symbol. The file must not change afterwards.
func (f *File) SitesMeaning(id ID) iter.Seq[*Site] {
	hash := func(s *Site) uint16 {
		switch len(s.Targets) {
		case 0:
			return anyText + 1
		case 1:
			return shortHash(string(s.Targets[0].ID))
		}
		return anyText
	}
	return f.byMeaning.find(f.Sites, string(id), hash, func(s *Site) bool { return s.Means(id) })
}
