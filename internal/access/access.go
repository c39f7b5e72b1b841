// Package access decides who a caller is and what they may do.
package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"time"

	"agentdisplay/internal/domain"
	"agentdisplay/internal/state"
	"agentdisplay/store"
)

// Level is how far a caller is trusted. Each level may do all that those below it may.
type Level int

const (
	// Public callers get the empty page shell and the means to pair.
	Public Level = iota
	// Paired callers read and answer.
	Paired
	// Local callers are on this computer, in an account that the system cannot vouch for.
	Local
	// Owner callers are this account on this computer. They change rules, hooks and settings.
	Owner
)

// Caller is who sent a request.
type Caller struct {
	Level Level
	// Address is the peer's, for the activity log.
	Address string
	// ExpiresAt is when the caller's key ends; zero if it does not.
	ExpiresAt time.Time
}

// AtComputer reports whether the caller may see paths and allow dangerous requests.
func (c Caller) AtComputer() bool { return c.Level >= Local }

// Actor names the caller in the activity log.
func (c Caller) Actor() domain.Actor {
	if c.AtComputer() {
		return domain.Actor{Name: "this computer", AtComputer: true}
	}
	return domain.Actor{Name: "a paired browser", Origin: c.Address}
}

// Require says why the caller may not do what needs that level.
func (c Caller) Require(level Level) error {
	switch {
	case c.Level >= level:
		return nil
	case c.Level == Public:
		return domain.Errorf(domain.Unauthorized, "this browser or script is not paired, or its key has expired: pair it at /pair")
	case c.Level == Local:
		return domain.Errorf(domain.Forbidden, "this needs proof that you own this account: open the page with `agentdisplay open`")
	}
	return domain.Errorf(domain.Forbidden, "this can only be done at the computer that runs AgentDisplay")
}

// TabLifetime is how long a browser tab stays trusted.
const TabLifetime = 8 * time.Hour

// The roles of issued keys. The values are stored.
const (
	roleTab   = "tab"
	roleOwner = "owner"
)

// Keys checks and issues keys.
type Keys struct {
	store   *store.Store
	pairing []byte
	now     func() time.Time
}

// NewKeys keeps only a hash of the pairing key.
func NewKeys(db *store.Store, pairingKey string, now func() time.Time) *Keys {
	return &Keys{db, hash(pairingKey), now}
}

func hash(key string) []byte {
	sum := sha256.Sum256([]byte(key))
	return sum[:]
}

func (k *Keys) isPairingKey(key string) bool {
	return subtle.ConstantTimeCompare(hash(key), k.pairing) == 1
}

// Identify raises a caller's level by the key that they sent. A wrong key changes nothing.
func (k *Keys) Identify(caller Caller, key string) (Caller, error) {
	if key == "" || caller.Level == Owner {
		return caller, nil
	}
	if k.isPairingKey(key) {
		caller.Level = max(caller.Level, Paired)
		return caller, nil
	}
	// Looking up a hash tells a guesser nothing about any key, however long it takes.
	issued, found, err := k.store.AccessKey(hash(key))
	if !found || !k.now().Before(issued.ExpiresAt) || subtle.ConstantTimeCompare(issued.Parent, k.pairing) != 1 {
		return caller, err
	}
	if issued.Role == roleOwner && caller.Level == Local {
		caller.Level = Owner
	} else if caller.Level == Public {
		caller.Level, caller.ExpiresAt = Paired, issued.ExpiresAt
	}
	return caller, nil
}

// Grant is a newly issued key.
type Grant struct {
	Key       string    `json:"key"`
	ExpiresAt time.Time `json:"expiresAt"`
}

// Pair trades the pairing key for a key of one tab's own.
func (k *Keys) Pair(caller Caller, pairingKey string) (Grant, error) {
	if !k.isPairingKey(pairingKey) {
		return Grant{}, domain.Errorf(domain.Unauthorized, "that is not this computer's pairing key")
	}
	caller.Level = Paired
	return k.issue(roleTab, func(tx *store.Tx) error {
		return tx.Log(caller.Actor().Did(domain.ActionPaired, "One tab, for 8 hours, with the pairing key", k.now()))
	})
}

// OwnerKey issues the key that `agentdisplay open` passes to a browser on this computer.
func (k *Keys) OwnerKey() (Grant, error) {
	return k.issue(roleOwner, func(*store.Tx) error { return nil })
}

func (k *Keys) issue(role string, alongside func(*store.Tx) error) (Grant, error) {
	grant := Grant{state.NewKey(), k.now().Add(TabLifetime)}
	return grant, k.store.Write(func(tx *store.Tx) error {
		if err := tx.AddAccessKey(store.AccessKey{Hash: hash(grant.Key), Parent: k.pairing, Role: role, ExpiresAt: grant.ExpiresAt}, k.now()); err != nil {
			return err
		}
		return alongside(tx)
	})
}
