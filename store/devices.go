package store

import (
	"time"

	"agentdisplay/internal/domain"
)

func deviceColumns(d *domain.Device) []any {
	return []any{&d.ID, &d.Kind, &d.Name, instant{&d.PairedAt}, instant{&d.SeenAt}, &d.Address, &d.Secure, &d.MaySteer, &d.MayAllowDangerous,
		instant{&d.RememberedUntil}, &d.Parent, &d.Passkey, &d.Push, &d.Target, &d.Key}
}

// Devices lists them in the order in which they were paired.
func (r reader) Devices() ([]domain.Device, error) {
	return list(r, deviceColumns, `SELECT * FROM devices ORDER BY paired_at, id`)
}

// Device finds one.
func (r reader) Device(id domain.ID) (domain.Device, error) {
	return existing(r, deviceColumns, `SELECT * FROM devices WHERE id = ?`, id, domain.Errorf(domain.NotFound, "there is no device %s", id))
}

// SaveDevice creates or replaces a device.
func (t *Tx) SaveDevice(d *domain.Device) error {
	return t.exec(`INSERT OR REPLACE INTO devices VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		d.ID, d.Kind, d.Name, millis(d.PairedAt), millis(d.SeenAt), d.Address, d.Secure, d.MaySteer, d.MayAllowDangerous,
		millis(d.RememberedUntil), d.Parent, d.Passkey, d.Push, d.Target, d.Key)
}

// EditDevice changes a device that exists.
func (t *Tx) EditDevice(id domain.ID, edit func(*domain.Device) error) error {
	device, err := t.Device(id)
	if err == nil {
		err = edit(&device)
	}
	if err != nil {
		return err
	}
	return t.SaveDevice(&device)
}

// DeleteDevice removes a device, which voids its keys.
func (t *Tx) DeleteDevice(id domain.ID) error { return t.exec(`DELETE FROM devices WHERE id = ?`, id) }

// expiredKeysKeptFor lets a tab that wakes up late be told that its key expired, not that it guessed.
const expiredKeysKeptFor = 30 * 24 * time.Hour

// DropExpiredKeys removes those that ended long ago.
func (t *Tx) DropExpiredKeys(now time.Time) error {
	return t.exec(`DELETE FROM access_keys WHERE expires_at BETWEEN 1 AND ?`, millis(now.Add(-expiredKeysKeptFor)))
}

// SignedOut lists the browsers that have no key left, and no cookie to get one.
func (r reader) SignedOut(now time.Time) ([]domain.ID, error) {
	return list(r, itself[domain.ID], `SELECT id FROM devices WHERE kind = 'browser' AND remembered_until <= ?1
		AND id NOT IN (SELECT device_id FROM access_keys WHERE expires_at > ?1)`, millis(now))
}
