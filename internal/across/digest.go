package across

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/fxamacker/cbor/v2"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/architecture"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/wire"
)

// Digest tells, without an index being opened, whether it can bear on a question.
// It may say yes in error, and never no. It also holds the index's manifests and
// ends, which questions need of every repository.
type Digest struct {
	// filter is a Bloom filter of terms.
	filter    []byte
	manifests *architecture.Manifests
	// ends is a [tool.Ends] as deflated JSON, since few questions read it.
	ends []byte
}

// digestVersion is raised when an old digest could say no in error.
const digestVersion = 1

type storedDigest struct {
	Version   int    `cbor:"1,keyasint"`
	Filter    []byte `cbor:"2,keyasint"`
	Manifests []byte `cbor:"3,keyasint"`
	Ends      []byte `cbor:"4,keyasint"`
}

// facet is what a term of a digest is to the index.
type facet byte

const (
	declaredID   facet = 'd'
	declaredName facet = 'n'
	qualifier    facet = 'q'
	usedID       facet = 'u' // of a dependency
	spelled      facet = 's'
	word         facet = 'w'
	flawed       facet = 'f' // a language in which a file may hide any name
)

// With these, about one term in 2,000 is taken to be there in error.
const bitsPerTerm, probes = 16, 8

// NewDigest sums up an index that will not change.
func NewDigest(snapshot *index.Snapshot) ([]byte, error) {
	g := query.NewGraph(snapshot)
	hashes := termsOf(g)
	stored := storedDigest{Version: digestVersion, Filter: make([]byte, 8+len(hashes)*bitsPerTerm/8)}
	for hash := range hashes {
		for i := range probes {
			bit := bitOf(hash, i, stored.Filter)
			stored.Filter[bit/8] |= 1 << (bit % 8)
		}
	}
	var err error
	if stored.Manifests, err = json.Marshal(architecture.ReadManifests(lang.WithoutCheckout(g.Stored))); err != nil {
		return nil, err
	}
	if stored.Ends, err = packEnds(g); err != nil {
		return nil, err
	}
	if err := snapshot.Err(); err != nil {
		return nil, err
	}
	return cbor.Marshal(stored)
}

func termsOf(g *query.Graph) map[uint64]bool {
	hashes := map[uint64]bool{}
	declared := map[string]bool{}
	for id := range g.Terms(index.Declarations, "") {
		declared[id], hashes[hashOf(declaredID, id)] = true, true
		for _, q := range query.Qualifiers(fact.ID(id)) {
			hashes[hashOf(qualifier, q)] = true
		}
	}
	for f := range g.Files() {
		for i := range f.Decls {
			hashes[hashOf(declaredName, f.Decls[i].Name)] = true
		}
		for _, r := range f.Renames {
			hashes[hashOf(spelled, r.From)] = true
		}
		for i := range f.Sites {
			hashes[hashOf(spelled, f.Sites[i].Name)] = true
			for _, t := range f.Sites[i].Targets {
				if hash := hashOf(usedID, string(t.ID)); !declared[string(t.ID)] && !hashes[hash] {
					hashes[hash], hashes[hashOf(spelled, t.ID.Name())] = true, true
				}
			}
		}
	}
	for term := range g.Terms(index.Words, "") {
		hashes[hashOf(word, term)] = true
	}
	for _, e := range g.Flawed() {
		hashes[hashOf(flawed, e.Language)] = true
	}
	return hashes
}

func packEnds(g *query.Graph) ([]byte, error) {
	ends, err := wire.Find(g, wire.Options{Language: all.Named})
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	z, _ := flate.NewWriter(&packed, flate.DefaultCompression) // the level is valid
	err = json.NewEncoder(z).Encode(tool.Ends{Ends: ends, Envelope: tool.Envelope{Gaps: g.Gaps()}})
	err = errors.Join(err, z.Close())
	return packed.Bytes(), err
}

// ParseDigest reads what [NewDigest] made. It fails for one of another version.
func ParseDigest(data []byte) (*Digest, error) {
	var stored storedDigest
	if err := cbor.Unmarshal(data, &stored); err != nil {
		return nil, fmt.Errorf("reading a digest: %w", err)
	}
	if stored.Version != digestVersion || len(stored.Filter) == 0 {
		return nil, fmt.Errorf("the digest is of version %d, not %d", stored.Version, digestVersion)
	}
	d := &Digest{filter: stored.Filter, ends: stored.Ends, manifests: &architecture.Manifests{}}
	if err := json.Unmarshal(stored.Manifests, d.manifests); err != nil {
		return nil, fmt.Errorf("reading a digest: %w", err)
	}
	return d, nil
}

func (d *Digest) readEnds(ends *tool.Ends) error {
	data, err := io.ReadAll(flate.NewReader(bytes.NewReader(d.ends)))
	return errors.Join(err, json.Unmarshal(data, ends))
}

func hashOf(f facet, term string) uint64 {
	return xxhash.Sum64String(term) + uint64(f)*0x9e3779b97f4a7c15
}

func bitOf(hash uint64, probe int, filter []byte) uint64 {
	return (hash>>32 + uint64(probe)*(hash&0xffffffff|1)) % uint64(8*len(filter))
}

// has reports whether the index may have any of the terms. Without a digest it may have all.
func (d *Digest) has(f facet, terms ...string) bool {
	return d == nil || slices.ContainsFunc(terms, func(term string) bool {
		hash := hashOf(f, term)
		for i := range probes {
			if bit := bitOf(hash, i, d.filter); d.filter[bit/8]&(1<<(bit%8)) == 0 {
				return false
			}
		}
		return true
	})
}

// mayDeclare reports whether a text may name a symbol of the index.
func (d *Digest) mayDeclare(text string) bool {
	// Other names have spaces too, as <Price as From<u32>>::from does.
	startsID := func(l lang.Language) bool { return strings.HasPrefix(text, l.Name()+" ") }
	if strings.Count(text, " ") >= 2 && slices.ContainsFunc(all.Languages(), startsID) {
		return d.has(declaredID, text) || d.has(declaredName, text)
	}
	own, before := query.Needed(text)
	return own == "" || d.has(declaredName, text) || d.has(declaredName, own) && (before == "" || d.has(qualifier, before))
}

// mayUse reports whether a text may name a symbol of the index's dependencies.
func (d *Digest) mayUse(text string) bool {
	own, _ := query.Needed(text)
	return own == "" || d.has(spelled, own)
}
