package search

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"math"
	"os"
	"path/filepath"
)

// textKey is the hash by which a text's vector is cached.
type textKey [16]byte

func keyOf(text string) textKey {
	sum := sha256.Sum256([]byte(text))
	return textKey(sum[:len(textKey{})])
}

// vector is an embedding with a signed byte for each dimension, which ranks as
// well as floats do in a quarter of the space.
type vector struct {
	values []byte
	norm   float64
}

func newVector(values []byte) vector {
	v := vector{values, 1}
	v.norm = max(math.Sqrt(v.cosine(v)), 1)
	return v
}

func quantize(floats []float32) vector {
	largest := math.SmallestNonzeroFloat64
	for _, x := range floats {
		largest = max(largest, math.Abs(float64(x)))
	}
	values := make([]byte, len(floats))
	for i, x := range floats {
		values[i] = byte(int8(math.Round(float64(x) / largest * math.MaxInt8)))
	}
	return newVector(values)
}

// cosine needs vectors of one length.
func (v vector) cosine(w vector) float64 {
	sum, other := 0, w.values[:len(v.values)]
	for i, x := range v.values {
		sum += int(int8(x)) * int(int8(other[i]))
	}
	return float64(sum) / (v.norm * w.norm)
}

// vectorFile is a cache of vectors on disk. Each record is a key, a length, the
// values and a checksum. Records are only appended, so a crash costs at most the
// last, which the next reader cuts off.
type vectorFile string

const recordHead, recordTail = len(textKey{}) + 4, 4

func (name vectorFile) read() (map[textKey]vector, error) {
	vectors := map[textKey]vector{}
	data, err := os.ReadFile(string(name))
	if errors.Is(err, fs.ErrNotExist) {
		return vectors, nil
	} else if err != nil {
		return nil, err
	}
	rest := data
	for len(rest) >= recordHead+recordTail {
		end := recordHead + int(binary.LittleEndian.Uint32(rest[len(textKey{}):]))
		if end+recordTail > len(rest) || crc32.ChecksumIEEE(rest[:end]) != binary.LittleEndian.Uint32(rest[end:]) {
			break
		}
		vectors[textKey(rest)] = newVector(rest[recordHead:end])
		rest = rest[end+recordTail:]
	}
	if len(rest) > 0 {
		err = os.Truncate(string(name), int64(len(data)-len(rest)))
	}
	return vectors, err
}

func (name vectorFile) add(vectors map[textKey]vector) error {
	var data []byte
	for key, v := range vectors {
		start := len(data)
		data = append(binary.LittleEndian.AppendUint32(append(data, key[:]...), uint32(len(v.values))), v.values...)
		data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data[start:]))
	}
	if err := os.MkdirAll(filepath.Dir(string(name)), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(string(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// replace leaves the file with just these vectors.
func (name vectorFile) replace(vectors map[textKey]vector) error {
	fresh := name + ".new"
	if err := errors.Join(os.RemoveAll(string(fresh)), fresh.add(vectors)); err != nil {
		return err
	}
	return os.Rename(string(fresh), string(name))
}
