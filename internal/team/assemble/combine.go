package assemble

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/across"
	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/storage"
)

// assembly is an order under way.
type assembly struct {
	Order
	// verdicts holds each upload, with the reason if it is left out.
	verdicts map[records.ID]string
	// merged is from the bundles, and parsed from the source. Either may be nil.
	merged, parsed *bundle.Bundle
	indexes        []*scipIndex
	// members holds the names of the members that the source declares, once needed.
	members map[string]bool
}

func (o Order) fulfil(ctx context.Context) (reply, error) {
	a := &assembly{Order: o, verdicts: map[records.ID]string{}}
	for _, u := range o.Uploads {
		a.verdicts[u.ID] = ""
	}
	a.mergeBundles()
	a.readIndexes()
	if o.Source != "" {
		if err := a.parse(ctx); err != nil {
			return reply{}, err
		}
	}
	if a.merged == nil && a.parsed == nil && len(a.indexes) == 0 {
		return reply{}, &Error{a.verdicts[o.Uploads[len(o.Uploads)-1].ID]}
	}
	b, ix, err := a.combine()
	if err != nil {
		return reply{}, err
	}
	r := reply{Index: ix, Uploads: a.verdicts}
	r.Digest, r.Index.Size, err = o.store(ctx, b)
	return r, err
}

// mergeBundles joins the parts. Those made from different trees, or by different
// versions, do not join: then the set with the most projects counts, or the latest.
func (a *assembly) mergeBundles() {
	type set struct {
		*bundle.Bundle
		uploads []records.ID
	}
	var sets []set
	for _, u := range a.Uploads {
		if u.Kind != records.Bundle {
			continue
		}
		part, err := a.load(u.File)
		if err != nil {
			a.verdicts[u.ID] = err.Error()
			continue
		}
		joined := set{part, []records.ID{u.ID}}
		for i, s := range sets {
			if merged, err := bundle.Merge(s.Bundle, part); err == nil {
				merged.Texts = part.Texts
				joined, sets = set{merged, append(s.uploads, u.ID)}, slices.Delete(sets, i, i+1)
				break
			}
		}
		sets = append(sets, joined)
	}
	omitted := func(s set) int {
		return len(slices.DeleteFunc(slices.Clone(s.Projects), func(p bundle.Project) bool { return !p.Omitted }))
	}
	slices.Reverse(sets)
	slices.SortStableFunc(sets, func(x, y set) int { return omitted(x) - omitted(y) })
	for i, s := range sets {
		if i == 0 {
			a.merged = s.Bundle
			continue
		}
		for _, id := range s.uploads {
			a.verdicts[id] = "it was made from another tree than the commit's other uploads; make all parts from one clean checkout, with one version of scip-index"
		}
	}
}

func (a *assembly) load(file string) (*bundle.Bundle, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return bundle.Read(f, a.MaxExpanded)
}

// combine takes each file from the best that has it.
func (a *assembly) combine() (*bundle.Bundle, records.Index, error) {
	base := a.merged
	if base == nil {
		base = a.parsed
	}
	b := new(bundle.Bundle)
	paths := map[string]bool{}
	if base != nil {
		b.Header = base.Header
		for _, path := range base.Paths() {
			paths[path] = true
		}
	}
	documents := a.documents()
	for path := range documents {
		// A source that the tree lacks was generated, or is excluded.
		if base == nil || languageOf(path) == nil {
			paths[path] = true
		}
	}
	b.Commit, b.Files = a.Commit, 0
	ix := records.Index{Level: records.LevelExact}
	if a.merged == nil && len(a.indexes) == 0 {
		ix.Level = records.LevelSyntax
	}
	var covered coverage
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		f := a.best(path, documents[path])
		if d := documents[path]; d != nil && (f == nil || bundle.IsStub(f)) {
			if f = a.outline(d); a.Source == "" {
				ix.Level = records.LevelOutline
			}
		}
		if f == nil {
			continue
		}
		if covered.add(f); f.Pending() > 0 && f.Failure == "" {
			f.Failure = unresolved
		}
		if err := b.Add(f); err != nil {
			return nil, ix, err
		}
	}
	ix.Missing = covered.missing()
	return b, ix, nil
}

// best returns a file as far as the bundles or the source have it, or nil.
func (a *assembly) best(path string, d *document) *fact.File {
	var uploaded, parsed *fact.File
	if a.merged != nil {
		uploaded = a.merged.File(path)
	}
	if a.parsed != nil {
		parsed = a.parsed.File(path)
	}
	if parsed == nil {
		return uploaded
	}
	if d != nil {
		a.nameDependencies(parsed, d)
	}
	explain(parsed, d != nil)
	if uploaded == nil || bundle.IsStub(uploaded) || uploaded.Hash == parsed.Hash && parsed.Pending() < uploaded.Pending() && parsed.Unverified == "" {
		return parsed
	}
	return uploaded
}

// coverage says of each project that needs a compiler whether any has answered.
type coverage map[[2]string]bool

func (c *coverage) add(f *fact.File) {
	if *c == nil {
		*c = coverage{}
	}
	project := [2]string{f.Language, f.Place.Project}
	if slices.ContainsFunc(f.Sites, func(s fact.Site) bool { return s.State != fact.Pending && !s.Is(fact.Fixed) }) {
		(*c)[project] = true
	} else if _, known := (*c)[project]; !known && (bundle.IsStub(f) || f.Pending() > 0) {
		(*c)[project] = false
	}
}

func (c coverage) missing() (n int) {
	for _, answered := range c {
		if !answered {
			n++
		}
	}
	return n
}

// store writes the bundle and its index, and returns the index's digest and size on disk.
func (o Order) store(ctx context.Context, b *bundle.Bundle) (digest []byte, size int64, err error) {
	dir := filepath.Join(o.Dir, "index")
	store, err := index.Open(dir, index.Options{})
	if err != nil {
		return nil, 0, err
	}
	if err = b.Fill(store); err == nil {
		snapshot := store.Snapshot()
		digest, err = across.NewDigest(snapshot)
		snapshot.Close()
		err = errors.Join(err, snapshot.Err(), store.Compact(ctx))
	}
	if err = errors.Join(err, store.Close()); err != nil {
		return nil, 0, err
	}
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}
		return err
	})
	return digest, size, errors.Join(err, storage.Pack(dir, filepath.Join(o.Dir, ArchiveFile)), b.Save(filepath.Join(o.Dir, BundleFile)))
}
