package bundle

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/fxamacker/cbor/v2"
)

// A record of a few bytes can stand for a long list of empty declarations. Check
// refuses those that would take far more memory than any source's.
const (
	largestCheckedItem = 48 << 20
	longestCheckedList = 1 << 19
)

var shortLists, _ = cbor.DecOptions{MaxArrayElements: longestCheckedList}.DecMode()

// Check does all the checks of [Read] on a file, while it holds only one record in
// memory, and returns the header. It is for those who take bundles from strangers.
func Check(file io.ReaderAt, size, mostExpanded int64) (Header, error) {
	var header Header
	start, err := CheckStart(bufio.NewReader(io.NewSectionReader(file, 0, size)))
	if err != nil {
		return header, err
	}
	end := size - sha256.Size
	if size > MaxSize {
		return header, ErrTooLarge
	} else if end < int64(start) {
		return header, ErrDamaged
	}
	sum, stated := sha256.New(), make([]byte, sha256.Size)
	if _, err := io.Copy(sum, io.NewSectionReader(file, 0, end)); err != nil {
		return header, err
	}
	if _, err := file.ReadAt(stated, end); err != nil {
		return header, err
	}
	if !bytes.Equal(sum.Sum(nil), stated) {
		return header, ErrDamaged
	}
	s := scanner{room: mostExpanded, largestItem: largestCheckedItem, screen: func(data []byte) error {
		if long, ok := errors.AsType[*cbor.MaxArrayElementsError](shortLists.Wellformed(data)); ok {
			return fmt.Errorf("%w (%w)", ErrTooLarge, long)
		}
		return nil
	}}
	err = s.scan(io.NewSectionReader(file, int64(start), end-int64(start)), &header)
	return header, err
}
