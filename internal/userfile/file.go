// Package userfile makes small, reversible changes to files that belong to the user.
//
// Nothing is parsed and printed again. Each edit is a function from text to text that splices in or
// cuts out only its own bytes, so comments, order, spacing and line ends stay, and an edit that is
// already in place returns the text as it is. Text that can't be parsed gives an error. A [File]
// keeps the rest: encoding, permissions, owner and symlinks.
package userfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf16"

	"github.com/sextant-nav/sextant/internal/config"
)

const maxSize = 8 << 20

// A File is a text file as it was read. It need not exist.
type File struct {
	// Path is absolute and free of symlinks, so that writing goes through a link and keeps it.
	Path string
	// Text is the content without a byte order mark, and in UTF-8 if it was in UTF-16.
	Text string

	info   fs.FileInfo // nil if the file doesn't exist
	encode func(text string) []byte
}

// encodings are the ways in which editors save text, the usual one first.
var encodings = []func(string) []byte{
	func(text string) []byte { return []byte(text) },
	func(text string) []byte { return []byte("\uFEFF" + text) },
	func(text string) []byte { return wide(binary.LittleEndian, "\uFEFF"+text) },
	func(text string) []byte { return wide(binary.BigEndian, "\uFEFF"+text) },
	func(text string) []byte { return wide(binary.LittleEndian, text) },
	func(text string) []byte { return wide(binary.BigEndian, text) },
}

func wide(order binary.AppendByteOrder, text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

// Read reads the file at path, or notes that there is none.
func Read(path string) (*File, error) {
	f := &File{Path: config.Canonical(path), encode: encodings[0]}
	info, err := os.Lstat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f, nil
	case err != nil:
		return nil, err
	case info.Mode()&fs.ModeSymlink != 0:
		return nil, errors.New("it is a symlink that leads nowhere")
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxSize:
		return nil, errors.New("it is larger than 8 MiB")
	}
	data, err := os.ReadFile(f.Path)
	if err != nil {
		return nil, err
	}
	f.info, f.Text = info, string(config.DecodeText(data))
	for _, f.encode = range encodings {
		if bytes.Equal(f.encode(f.Text), data) && !strings.Contains(f.Text, "\x00") {
			return f, nil
		}
	}
	return nil, errors.New("it is not text in UTF-8 or UTF-16")
}

// Exists reports whether there was a file.
func (f *File) Exists() bool { return f.info != nil }

// ReadOnly reports whether the file's permissions ask that it not be changed.
func (f *File) ReadOnly() bool { return f.info != nil && f.info.Mode()&0o200 == 0 }

// Write replaces the file's text in one step. A new file gets mode, less the umask.
func (f *File) Write(text string, mode fs.FileMode) error {
	folder := filepath.Dir(f.Path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	// Unlike CreateTemp, a private folder lets the umask decide a new file's mode.
	private, err := os.MkdirTemp(folder, ".sextant-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(private) }()
	next, err := os.OpenFile(filepath.Join(private, "next"), os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return err
	}
	_, err = next.Write(f.encode(text))
	if f.info != nil {
		if owner, ok := f.info.Sys().(*syscall.Stat_t); ok {
			_ = next.Chown(int(owner.Uid), int(owner.Gid)) // only root may give a file away
		}
		err = errors.Join(err, next.Chmod(f.info.Mode()))
	}
	if err := errors.Join(err, next.Sync(), next.Close()); err != nil {
		return err
	}
	return os.Rename(next.Name(), f.Path)
}

// newlineOf returns the line end that text uses.
func newlineOf(text string) string {
	switch i := strings.IndexAny(text, "\r\n"); {
	case i < 0 || text[i] == '\n':
		return "\n"
	case strings.HasPrefix(text[i:], "\r\n"):
		return "\r\n"
	default:
		return "\r"
	}
}

// splice replaces text[start:end], giving the new part the line ends of the rest.
func splice(text string, start, end int, part string) string {
	return text[:start] + strings.ReplaceAll(part, "\n", newlineOf(text)) + text[end:]
}

// parsable returns text with a stand-in of the same length for each byte that is not UTF-8, such as a
// Latin-1 letter in a comment. Offsets in it hold for text too.
func parsable(text string) []byte {
	data := []byte(text)
	for i, r := range text {
		if r == '\uFFFD' && !strings.HasPrefix(text[i:], "\uFFFD") {
			data[i] = '?'
		}
	}
	return data
}
