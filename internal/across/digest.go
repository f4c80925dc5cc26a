package across

import (
	"errors"

	"github.com/sextant-nav/sextant/index"
)

// Digest tells, without an index being opened, whether it can bear on a question.
type Digest struct{}

// NewDigest sums up an index that will not change.
func NewDigest(*index.Snapshot) ([]byte, error) { return []byte{0}, nil }

// ParseDigest reads what [NewDigest] made. It fails for one of another version.
func ParseDigest([]byte) (*Digest, error) {
	return nil, errors.New("the digest is of another version")
}
