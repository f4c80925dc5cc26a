package architecture

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
)

// Manifests are what a repository offers to others, and asks of them. A key is a
// language, a space and a [lang.Package.Key].
type Manifests struct {
	Packages     []lang.Package `json:"packages"`
	Requirements []Required     `json:"requirements"`
	// Gaps are what could not be read. With any, the repository may depend on anything.
	Gaps []fact.Gap `json:"gaps"`
}

// Required is a requirement, with the key of the package that it asks for.
type Required struct {
	lang.Requirement
	Key string `json:"key"`
}

// ReadManifests reads no source.
func ReadManifests(repo lang.Repository) *Manifests {
	m := &Manifests{}
	if repo.Tree == nil {
		m.Gaps = []fact.Gap{{Reason: "the index holds no manifests, so its dependencies are unknown"}}
		return m
	}
	var im Imports
	for _, l := range all.Languages() {
		d, isDistributor := l.(lang.Distributor)
		if packager, ok := l.(lang.Packager); ok {
			for _, r := range im.readManifests(repo, l, packager) {
				key := r.Name
				if isDistributor {
					key = d.Required(r)
				}
				m.Requirements = append(m.Requirements, Required{r, l.Name() + " " + key})
			}
		}
		if !isDistributor {
			continue
		}
		for _, file := range repo.Tree.Files() {
			if path.Base(file) != d.ManifestName() || l.Claims(file) != lang.Manifest || isFixture(file) {
				continue
			}
			if p := d.Package(repo.Read(file)); p.Name != "" {
				p.Manifest, p.Key = file, l.Name()+" "+p.Key
				m.Packages = append(m.Packages, p)
			}
		}
	}
	m.Gaps = slices.DeleteFunc(im.Gaps, func(gap fact.Gap) bool { return isFixture(gap.Path) })
	return m
}

// isFixture reports whether a manifest is a test's, or a copy of a dependency's.
func isFixture(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(folder string) bool {
		return slices.Contains([]string{"testdata", "fixtures", "__fixtures__", "__tests__", "vendor"}, folder)
	})
}

// Requiring returns the requirement by which a file has a dependency's symbol: that
// of the nearest manifest which names the start of its container or, failing that,
// the given key. It returns nil if no manifest does, as for a dependency's dependency.
func (m *Manifests) Requiring(file string, id fact.ID, key string) *lang.Requirement {
	language, container, _ := id.Split()
	var best *lang.Requirement
	var bestFit [2]int
	for i := range m.Requirements {
		r := &m.Requirements[i]
		if !strings.HasPrefix(r.Key, language+" ") || !governs(r.Manifest, file) {
			continue
		}
		fit := [2]int{len(r.Manifest), 0}
		if rest, ok := strings.CutPrefix(dashless(container), dashless(r.Name)); ok && (rest == "" || strings.ContainsAny(rest[:1], "/:.")) {
			fit[1] = len(r.Name)
		} else if r.Key != key {
			continue
		}
		if best == nil || slices.Compare(fit[:], bestFit[:]) > 0 {
			best, bestFit = &r.Requirement, fit
		}
	}
	return best
}

func dashless(name string) string { return strings.ReplaceAll(name, "-", "_") }
