package bundle

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/sextant-nav/sextant/index/fact"
)

const magic = "sextant-bundle "

// The limits on a bundle, in bytes.
const (
	// MaxSize bounds the file, and MaxExpandedSize what [Load] lets it expand to.
	MaxSize         = 1 << 30
	MaxExpandedSize = 4 << 30
	maxItemSize     = 128 << 20
	maxHeaderSize   = 64 << 20
	window          = 8 << 20
)

// Write writes the bundle.
func (b *Bundle) Write(w io.Writer) error {
	header, err := json.Marshal(b.Header)
	if err != nil {
		return err
	}
	sum := sha256.New()
	out := io.MultiWriter(w, sum)
	if _, err := fmt.Fprintf(out, "%s%d\n", magic, Format); err != nil {
		return err
	}
	z, err := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window))
	if err != nil {
		return err
	}
	for _, r := range append([]record{{data: header}}, b.records...) {
		if _, err := z.Write(append(binary.AppendUvarint(nil, uint64(len(r.data))), r.data...)); err != nil {
			return err
		}
	}
	if err := z.Close(); err != nil {
		return err
	}
	_, err = w.Write(sum.Sum(nil))
	return err
}

// Save writes the bundle to a file, which is replaced whole or not at all.
func (b *Bundle) Save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	if err = errors.Join(b.Write(f), f.Chmod(0o644), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return nil
}

// Load reads the bundle in a file.
func Load(path string) (*Bundle, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.Size() > MaxSize {
		return nil, ErrTooLarge
	}
	return Read(f, MaxExpandedSize)
}

// Read reads and checks a whole bundle, which may expand to so many bytes. The
// input is not trusted.
func Read(r io.Reader, mostExpanded int64) (*Bundle, error) {
	in := bufio.NewReader(r)
	start, err := CheckStart(in)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(in, MaxSize+1))
	switch end := len(data) - sha256.Size; {
	case err != nil:
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	case len(data) > MaxSize:
		return nil, ErrTooLarge
	case end < start || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]):
		return nil, ErrDamaged
	default:
		return expand(data[start:end], mostExpanded)
	}
}

// CheckStart looks at a bundle's first line without consuming it, and returns its length.
func CheckStart(in *bufio.Reader) (int, error) {
	start, _ := in.Peek(len(magic) + 8) // a failed read gives too little
	if !bytes.HasPrefix(start, []byte(magic)) {
		if len(start) > 0 && bytes.HasPrefix([]byte(magic), start) {
			return 0, ErrDamaged
		}
		return 0, ErrNotABundle
	}
	version, _, whole := strings.Cut(string(start[len(magic):]), "\n")
	if format, _ := strconv.Atoi(version); format > Format {
		return 0, fmt.Errorf("format %d: %w", format, ErrNewerFormat)
	} else if format < 1 || !whole {
		return 0, ErrDamaged
	}
	return len(magic) + len(version) + 1, nil
}

func expand(stream []byte, room int64) (*Bundle, error) {
	b := new(Bundle)
	s := scanner{room: room, largestItem: maxItemSize, visit: func(f *fact.File, data []byte) { b.records = append(b.records, recordOf(f, data)) }}
	if err := s.scan(bytes.NewReader(stream), &b.Header); err != nil {
		return nil, err
	}
	return b, nil
}

// scanner reads a bundle's stream, one item at a time.
type scanner struct {
	// room is what is left of the bytes that the stream may expand to.
	room        int64
	largestItem uint64
	// visit, if set, is shown each record.
	visit func(f *fact.File, data []byte)
}

func (s *scanner) scan(stream io.Reader, header *Header) error {
	z, err := zstd.NewReader(stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return err
	}
	defer z.Close()
	in := bufio.NewReader(z)
	data, err := s.next(in, maxHeaderSize)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, header); err != nil {
		return fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	last := ""
	for range header.Files {
		if data, err = s.next(in, s.largestItem); err == nil {
			err = screen(data)
		}
		if err != nil {
			return err
		}
		f, err := admit(data, last)
		if err != nil {
			return err
		}
		if last = f.Path; s.visit != nil {
			s.visit(f, data)
		}
	}
	if _, err := in.ReadByte(); !errors.Is(err, io.EOF) {
		return ErrDamaged
	}
	return header.checkPaths()
}

func (s *scanner) next(in *bufio.Reader, largest uint64) ([]byte, error) {
	size, err := binary.ReadUvarint(in)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	if s.room -= int64(min(size, largest)); size > largest || s.room < 0 {
		return nil, ErrTooLarge
	}
	item := make([]byte, size)
	if _, err := io.ReadFull(in, item); err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	return item, nil
}

func (h *Header) checkPaths() error {
	paths := slices.Collect(maps.Keys(h.Texts))
	for _, gap := range h.Unlisted {
		paths = append(paths, gap.Path)
	}
	for _, path := range paths {
		if !isInside(path) {
			return fmt.Errorf("%w: %q", ErrUnsafePath, path)
		}
	}
	return nil
}

// admit decodes and checks the record that follows that of a path.
func admit(data []byte, last string) (*fact.File, error) {
	f, err := fact.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrDamaged, err)
	}
	if !isInside(f.Path) || f.Path == "." {
		return nil, fmt.Errorf("%w: %q", ErrUnsafePath, f.Path)
	}
	for i := range f.Sites {
		for _, t := range f.Sites[i].Targets {
			if t.Path != "" && !isInside(t.Path) {
				return nil, fmt.Errorf("%w: %q", ErrUnsafePath, t.Path)
			}
		}
	}
	if f.Hash != fact.Hash(f.Source) || last >= f.Path {
		return nil, fmt.Errorf("%w (at %s)", ErrDamaged, f.Path)
	}
	return f, nil
}

// isInside allows a name that is not UTF-8, as file systems do.
func isInside(path string) bool {
	return fs.ValidPath(strings.ToValidUTF8(path, "_")) && !strings.ContainsRune(path, 0)
}
