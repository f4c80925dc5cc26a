package index

import (
	"bytes"
	"fmt"

	"github.com/sextant-nav/sextant/index/fact"
)

// Verify reads every record, derives the entries and keys again, and returns
// the ways in which the store differs, or nothing.
func (s *Snapshot) Verify() []string {
	var problems []string
	report := func(format string, args ...any) { problems = append(problems, fmt.Sprintf(format, args...)) }

	// Keys are compared by count and digest, to keep memory flat.
	type tally struct {
		count int
		sum   [24]byte
	}
	add := func(t *tally, key []byte, value string) {
		t.count++
		for i, c := range []byte(fact.Hash(string(key), value)) {
			t.sum[i] ^= c
		}
	}
	found := map[string]*tally{}
	s.fail(scan(s.db, nil, func(key, value []byte) bool {
		path := string(key[1:])
		switch key[0] {
		case notePrefix, entryPrefix:
			return true
		case recordPrefix:
		default:
			path = string(key[bytes.LastIndexByte(key, 0)+1:])
			if found[path] == nil {
				found[path] = &tally{}
			}
			add(found[path], key, string(value))
		}
		if s.Entry(path) == nil {
			report("the key %q belongs to no file", key)
		}
		return true
	}))

	for _, e := range s.Entries() {
		f := s.decode(e.Path)
		if f == nil {
			continue
		}
		if f.Path != e.Path || f.Hash != fact.Hash(f.Source) {
			report("%s: the record does not match its path or hash", e.Path)
		}
		want := entryOf(f, e.Stamp)
		if e.Stale {
			want = want.unsettled()
		}
		a, _ := entryEncoder.Marshal(e) // it was encoded once before
		b, _ := entryEncoder.Marshal(want)
		if !bytes.Equal(a, b) {
			report("%s: the entry does not match the record", e.Path)
		}
		var derived, stored tally
		for t, value := range termsOf(f, true) {
			add(&derived, t.key(e.Path), value)
		}
		if t := found[e.Path]; t != nil {
			stored = *t
		}
		if derived != stored {
			report("%s: its %d keys are not the %d that the record gives", e.Path, stored.count, derived.count)
		}
	}
	if err := s.Err(); err != nil {
		report("%v", err)
	}
	return problems
}
