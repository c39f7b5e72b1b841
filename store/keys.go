package store

import "time"

// AccessKey is a key that the host has issued. The key itself is not stored.
type AccessKey struct {
	Hash, Parent []byte
	Role         string
	ExpiresAt    time.Time
}

// AccessKey finds a key by its hash.
func (r reader) AccessKey(hash []byte) (AccessKey, bool, error) {
	return one(r, func(k *AccessKey) []any { return []any{&k.Hash, &k.Role, &k.Parent, instant{&k.ExpiresAt}} },
		`SELECT hash, role, parent, expires_at FROM access_keys WHERE hash = ?`, hash)
}

// AddAccessKey stores a key, and drops those that have expired by now.
func (t *Tx) AddAccessKey(k AccessKey, now time.Time) error {
	if err := t.exec(`DELETE FROM access_keys WHERE expires_at < ?`, millis(now)); err != nil {
		return err
	}
	return t.exec(`INSERT INTO access_keys (hash, role, parent, expires_at) VALUES (?, ?, ?, ?)`, k.Hash, k.Role, k.Parent, millis(k.ExpiresAt))
}
