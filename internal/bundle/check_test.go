package bundle

import (
	"bytes"
	"errors"
	"testing"

	"github.com/sextant-nav/sextant/index/fact"
)

func check(data []byte) (Header, error) {
	return Check(bytes.NewReader(data), int64(len(data)), MaxExpandedSize)
}

func TestCheckRefusesWhatReadDoes(t *testing.T) {
	_, data := packed(t, "c", source("a.go", "package a"))
	if header, err := check(data); err != nil || header.Commit != "c" {
		t.Fatalf("the whole bundle: %+v, %v", header, err)
	}
	for i := 1; i < len(data); i++ {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1
		_, cut := check(data[:i])
		if _, err := check(flipped); err == nil || !errors.Is(cut, ErrDamaged) {
			t.Errorf("at byte %d: flipped %v, cut %v", i, err, cut)
		}
	}
	if _, err := check(written(t, &Bundle{Header: Header{Texts: map[string]string{"../go.mod": ""}}})); !errors.Is(err, ErrUnsafePath) {
		t.Errorf("a manifest outside the root: %v", err)
	}
}

func TestCheckRefusesAListThatNoSourceHas(t *testing.T) {
	f := source("a.go", "")
	f.Renames = make([]fact.Rename, 1<<20)
	_, data := packed(t, "c", f)
	if _, err := check(data); !errors.Is(err, ErrTooLarge) {
		t.Errorf("%d bytes: %v", len(data), err)
	}
}
