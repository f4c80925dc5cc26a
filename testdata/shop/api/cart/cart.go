// Package cart prices what a customer has picked.
package cart

import "example.com/shop/store"

// Session is a customer's visit. Its Get is not the store's.
type Session map[string]string

// Get returns a value of the session.
func (s Session) Get(key string) string { return s[key] }

// Cart belongs to one session.
type Cart struct {
	Store   *store.Store
	Session Session
}

// Swap returns what it costs to take an item in place of the last one.
func (c *Cart) Swap(id string) (int, error) {
	item, err := c.Store.Get(id)
	if err != nil {
		return 0, err
	}
	last := c.Session.Get("last")
	old, err := c.Store.Get(last)
	return item.Cents - old.Cents, err
}
