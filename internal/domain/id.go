package domain

import (
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// ID is an opaque identifier. It is derived from the provider's own id, so every process
// arrives at the same one without asking the database.
type ID int64

// NewID hashes the parts into a positive ID. Stored rows depend on this function staying as it is.
func NewID[T string | []byte](parts ...T) ID {
	var sum uint64
	for _, part := range parts {
		sum = bits.RotateLeft64(sum, 31)*0x9e3779b185ebca87 + xxhash.Sum64([]byte(part))
	}
	return ID(sum>>1 | 1)
}

// ParseID reads the form that String writes.
func ParseID(text string) (ID, error) {
	value, err := strconv.ParseInt(text, 16, 64)
	if err != nil || value < 0 {
		return 0, Errorf(NotFound, "%.40q is not an id", text)
	}
	return ID(value), nil
}

func (id ID) String() string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, uint64(id)))
}

// MarshalText keeps ids as strings in JSON, where a 63-bit number would lose digits.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}
