package ingest

import "github.com/sextant-nav/sextant/index"

// reach collects the files in which a change can alter a meaning. It is
// transitive: an untouched `x := mk(); x.Run()` means something else when a
// third file changes what mk returns.
type reach struct {
	snapshot *index.Snapshot
	files    map[string]*index.Entry
	followed map[string]bool
	queue    []string
}

func newReach(snapshot *index.Snapshot) *reach {
	return &reach{snapshot: snapshot, files: map[string]*index.Entry{}, followed: map[string]bool{}}
}

// file adds a file, and what depends on it.
func (r *reach) file(e *index.Entry) {
	r.files[e.Path] = e
	r.keys(e.Provides)
}

// keys adds what needs any of the keys.
func (r *reach) keys(provided []string) {
	for _, key := range provided {
		if !r.followed[key] {
			r.followed[key], r.queue = true, append(r.queue, key)
		}
	}
}

// all returns the files reached.
func (r *reach) all() map[string]*index.Entry {
	for len(r.queue) > 0 {
		key := r.queue[len(r.queue)-1]
		r.queue = r.queue[:len(r.queue)-1]
		for _, path := range r.snapshot.Paths(index.Dependents, key) {
			if r.files[path] == nil {
				r.file(r.snapshot.Entry(path))
			}
		}
	}
	return r.files
}

// unsettle makes the sites of the files reached pending.
func (r *reach) unsettle(batch *index.Batch) {
	for path, e := range r.all() {
		if isSettled(e) {
			batch.Unsettle(path)
		}
	}
}

// isSettled reports whether a file holds anything that a resolver said.
func isSettled(e *index.Entry) bool { return e.Pending < e.Sites || e.Failure != "" }
