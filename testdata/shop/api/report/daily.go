// Package report sums up sales.
package report

import "example.com/shop/store"

// Daily returns the value of the items sold.
func Daily(r store.Reader, sold []string) (cents int) {
	for _, id := range sold {
		if item, err := r.Get(id); err == nil {
			cents += item.Cents
		}
	}
	return cents
}
