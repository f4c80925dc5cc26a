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

// largestCheckedItem bounds the memory that one upload's check can take.
const largestCheckedItem = 48 << 20

// screen refuses a record whose lists are longer than its size can account for. A few
// bytes could stand for a long list of empty declarations, which would take gigabytes.
func screen(record []byte) error {
	const shortList, leastDeclaration = 1 << 19, 64
	mode, err := cbor.DecOptions{MaxArrayElements: max(shortList, len(record)/leastDeclaration)}.DecMode()
	if err != nil {
		return err
	}
	if long, ok := errors.AsType[*cbor.MaxArrayElementsError](mode.Wellformed(record)); ok {
		return fmt.Errorf("%w (%w)", ErrTooLarge, long)
	}
	return nil
}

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
	s := scanner{room: mostExpanded, largestItem: largestCheckedItem}
	err = s.scan(io.NewSectionReader(file, int64(start), end-int64(start)), &header)
	return header, err
}
