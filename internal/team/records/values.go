package records

import (
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"strconv"
	"strings"
	"time"
)

// ID names a row. It is a positive integer, since Sourcegraph's client wants one,
// and a string in JSON.
type ID int64

// NewID returns a random ID.
func NewID() ID {
	var random [8]byte
	_, _ = rand.Read(random[:]) // it never fails
	return ID(binary.BigEndian.Uint64(random[:])>>2 + 1)
}

// ParseID returns the ID in a text, or 0, which no row has.
func ParseID(text string) ID {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return ID(n)
}

func (id ID) String() string { return strconv.FormatInt(int64(id), 10) }

// MarshalText implements [encoding.TextMarshaler].
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *ID) UnmarshalText(text []byte) error {
	*id = ParseID(string(text))
	return nil
}

// Value implements [driver.Valuer].
func (id ID) Value() (driver.Value, error) { return int64(id), nil }

// Time is stored as milliseconds since 1970, and its zero value as 0.
type Time struct{ time.Time }

func now() Time { return after(0) }

func after(d time.Duration) Time { return Time{time.Now().Add(d).UTC().Truncate(time.Millisecond)} }

// Value implements [driver.Valuer].
func (t Time) Value() (driver.Value, error) {
	if t.IsZero() {
		return int64(0), nil
	}
	return t.UnixMilli(), nil
}

// Scan implements [sql.Scanner].
func (t *Time) Scan(value any) error {
	var n sql.NullInt64
	err := n.Scan(value)
	if *t = (Time{}); n.Int64 != 0 {
		t.Time = time.UnixMilli(n.Int64).UTC()
	}
	return err
}

// Words are stored as one text, with spaces between them.
type Words []string

// Value implements [driver.Valuer].
func (w Words) Value() (driver.Value, error) { return strings.Join(w, " "), nil }

// Scan implements [sql.Scanner].
func (w *Words) Scan(value any) error {
	var text sql.NullString
	err := text.Scan(value)
	*w = strings.Fields(text.String)
	return err
}
