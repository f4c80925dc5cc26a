// Package store keeps the shop's items.
package store

import "errors"

// ErrMissing is returned for an unknown item.
var ErrMissing = errors.New("no such item")

// Item is something for sale.
type Item struct {
	ID    string
	Cents int
}

// Reader looks items up.
type Reader interface {
	Get(id string) (Item, error)
}

// Store holds items in memory.
type Store struct {
	items map[string]Item
}

// New returns a store of the given items.
func New(items ...Item) *Store {
	s := &Store{items: map[string]Item{}}
	for _, item := range items {
		s.items[item.ID] = item
	}
	return s
}

// Get returns the item with an ID.
func (s *Store) Get(id string) (Item, error) {
	item, ok := s.items[id]
	if !ok {
		return Item{}, ErrMissing
	}
	return item, nil
}
