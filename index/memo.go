package index

// Memo returns what derive returns, and remembers it under a key for all snapshots
// of the same state of the store. The value is shared, so it must be safe for
// concurrent use, and must not hold the snapshot. As with a context's values, the
// key should be of a type of the caller's own.
func Memo[T any](s *Snapshot, key any, derive func() T) T {
	if known, ok := s.catalog.memos.Load(key); ok {
		return known.(T)
	}
	value := derive()
	if s.Err() != nil {
		return value // the next reader must meet the fault too
	}
	first, _ := s.catalog.memos.LoadOrStore(key, value)
	return first.(T)
}
