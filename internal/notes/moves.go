package notes

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
)

// The size of a fingerprint: how many names it samples, and the digits of each.
const sampledNames, nameDigits = 12, 4

func nameHash(name string) string { return fact.Hash(name)[:nameDigits] }

// fingerprint returns the smallest hashes of the names in a subject. Two subjects
// share about as many of those as of all their names.
func fingerprint(s *Subject) string {
	var hashes []string
	for _, sym := range slices.Concat(s.fields, s.parts) {
		hashes = append(hashes, nameHash(sym.Name))
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	return strings.Join(hashes[:min(len(hashes), sampledNames)], " ")
}

// telling returns a fingerprint's hashes, but for those of the names that any program has.
func telling(members string) []string {
	main, init := nameHash("main"), nameHash("init")
	return slices.DeleteFunc(strings.Fields(members), func(hash string) bool { return hash == main || hash == init })
}

// likeness is up to 1 for the names that a gone subject shares with a present one,
// and a half more if the two are called the same.
func likeness(gone header, s *Subject, members string) float64 {
	folder, wasPackage := strings.CutPrefix(gone.ID, packagePrefix)
	if wasPackage != s.IsPackage() || !wasPackage && fact.ID(gone.ID).Language() != s.Type.ID.Language() {
		return 0
	}
	before, now := telling(gone.Members), telling(members)
	shared := len(slices.DeleteFunc(slices.Clone(before), func(hash string) bool { return !slices.Contains(now, hash) }))
	score := float64(shared) / float64(max(len(before), len(now), 1))
	if wasPackage && path.Base(folder) == path.Base(s.Folder) || !wasPackage && fact.ID(gone.ID).Name() == s.Type.Name {
		if len(before)+len(now) == 0 {
			score = 1
		}
		return score + 0.5
	}
	if shared < 2 && !wasPackage {
		return 0 // many types have just an ID, or just a Close
	}
	return score
}

// heirs finds where the subjects went that are gone, and whose notes hold a user's
// text. An heir has no note yet, and is more like the gone one than any other is.
// In doubt there is none, since text under the wrong subject misleads.
func (f *Folder) heirs(all []*Subject, isMain map[*Subject]bool) map[*Subject]string {
	present, members := map[string]bool{}, map[*Subject]string{}
	for _, s := range all {
		present[s.ID] = true
	}
	heirs, scores := map[*Subject]string{}, map[*Subject]float64{}
	for _, gone := range f.notes {
		if present[gone.ID] || !gone.isWrittenIn || gone.ID == indexID {
			continue
		}
		var heir *Subject
		best := 0.0
		for _, s := range all {
			if f.byID[s.ID] != nil {
				continue
			}
			if _, ok := members[s]; !ok {
				members[s] = fingerprint(s)
			}
			// A lesser type never had a note, so it may have been there all along.
			if score := likeness(gone.header, s, members[s]); score < 0.6 || !isMain[s] && score < 1 {
				continue
			} else if score > best {
				heir, best = s, score
			} else if score == best {
				heir = nil
			}
		}
		if heir != nil && best > scores[heir] {
			heirs[heir], scores[heir] = gone.ID, best
		} else if heir != nil && best == scores[heir] {
			delete(heirs, heir)
		}
	}
	return heirs
}
