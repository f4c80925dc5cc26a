package store

import "testing"

func TestGet(t *testing.T) {
	s := New(Item{ID: "tea", Cents: 350})
	if item, err := s.Get("tea"); err != nil || item.Cents != 350 {
		t.Fatal(item, err)
	}
}
