package scipimport

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"

	"google.golang.org/protobuf/encoding/protowire"
)

// Limits on the input, in bytes after decompression.
const (
	MaxIndexSize    = 4 << 30
	MaxDocumentSize = 256 << 20
)

// The causes for which an index is refused. Test for them with [errors.Is].
var (
	ErrEmpty     = errors.New("the SCIP index is empty")
	ErrTruncated = errors.New("the SCIP index is truncated")
	ErrMalformed = errors.New("not a SCIP index, or a damaged one")
	ErrTooLarge  = errors.New("the SCIP index is too large")
)

// Read parses the SCIP file at path, which may be compressed with gzip.
func Read(path string) (*Index, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	index, err := Parse(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return index, nil
}

// Parse reads a SCIP index, which may be compressed with gzip. It holds one undecoded document in
// memory at a time.
func Parse(r io.Reader) (*Index, error) {
	index, err := parse(r, MaxIndexSize)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("%w: copy or build it again", ErrTruncated)
	}
	return index, err
}

// Field numbers of SCIP's Index message.
const (
	metadataField = 1
	documentField = 2
	externalField = 3
)

// parse splits the outermost message itself, because the bindings' streaming parser allocates
// whatever a length prefix claims.
func parse(r io.Reader, maxSize uint64) (*Index, error) {
	input := bufio.NewReaderSize(r, 64<<10)
	if magic, _ := input.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(input)
		if err != nil {
			return nil, fmt.Errorf("can't decompress the SCIP index: %w", err)
		}
		input = bufio.NewReaderSize(unzipped, 64<<10)
	}

	b := newBuilder()
	var message bytes.Buffer
	for offset := uint64(0); ; {
		field, size, err := readHeader(input, offset)
		switch {
		case err == io.EOF && offset == 0:
			return nil, fmt.Errorf("%w: run the indexer again and check its output", ErrEmpty)
		case err == io.EOF:
			return b.finish()
		case err != nil:
			return nil, err
		case size > MaxDocumentSize:
			return nil, fmt.Errorf("%w: the entry at byte %d claims %d bytes, and the limit is %d MiB",
				ErrTooLarge, offset, size, MaxDocumentSize>>20)
		case offset+size > maxSize:
			return nil, fmt.Errorf("%w: the limit is %d MiB, so index each project apart", ErrTooLarge, maxSize>>20)
		}
		message.Reset()
		if _, err := io.CopyN(&message, input, int64(size)); err != nil {
			return nil, readError(err)
		}
		if err := b.add(field, message.Bytes()); err != nil {
			return nil, fmt.Errorf("%w: the entry at byte %d: %v", ErrMalformed, offset, err)
		}
		offset += uint64(1 + protowire.SizeBytes(int(size)))
	}
}

// readHeader reads the tag and length of an entry. It returns io.EOF only between entries.
func readHeader(input *bufio.Reader, offset uint64) (protowire.Number, uint64, error) {
	header, err := input.Peek(1 + binary.MaxVarintLen64)
	if err != nil && err != io.EOF {
		return 0, 0, readError(err)
	}
	if len(header) == 0 {
		return 0, 0, io.EOF
	}
	// A field of a later version of SCIP is skipped, but only a known one can show this to be SCIP at all.
	field, kind := protowire.DecodeTag(uint64(header[0]))
	size, n := binary.Uvarint(header[1:])
	if kind != protowire.BytesType || field < metadataField || field > 15 || field > externalField && offset == 0 || n < 0 {
		return 0, 0, fmt.Errorf("%w: unexpected data at byte %d", ErrMalformed, offset)
	}
	if n == 0 {
		return 0, 0, io.ErrUnexpectedEOF
	}
	_, err = input.Discard(1 + n)
	return field, size, err
}

func readError(err error) error {
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("can't read the SCIP index: %w", err)
}
