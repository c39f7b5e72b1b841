package ingest

import (
	"cmp"
	"fmt"
	"slices"

	"agentdisplay/internal/domain"
	"agentdisplay/internal/events"
	"agentdisplay/internal/ledger"
	"agentdisplay/internal/pricing"
	"agentdisplay/store"
)

// books is the ledgers that one transaction works on.
type books struct {
	tx      *store.Tx
	open    map[domain.ID]*book
	changed []domain.ID
	limits  []domain.Limit
}

type book struct {
	*ledger.Ledger
	stored bool
}

func (b *books) of(session domain.ID) (*book, error) {
	if opened := b.open[session]; opened != nil {
		return opened, nil
	}
	packed, err := b.tx.Ledger(session)
	if err != nil {
		return nil, err
	}
	decoded, err := ledger.Decode(packed)
	if err != nil {
		return nil, fmt.Errorf("session %s: %w", session, err)
	}
	b.open[session] = &book{decoded, len(packed) > 0}
	return b.open[session], nil
}

// add books requests, and settles who pays for those that another session has too.
func (b *books) add(session *store.SessionFacts, requests []domain.Request) error {
	id := session.ID()
	b.changed = append(b.changed, id)
	if len(requests) == 0 {
		return nil
	}
	own, err := b.of(id)
	if err != nil {
		return err
	}
	own.Grow(len(requests))
	var claims, keys []domain.ID
	for i := range requests {
		if booked, isNew := own.Add(&requests[i]); booked.Shared != 0 && (isNew || booked.Flags.Has(domain.Foreign)) {
			claims, keys = append(claims, booked.Shared), append(keys, booked.Key)
		}
	}
	if len(claims) == 0 {
		return nil
	}
	rivals, err := b.tx.Claim(id, claims)
	if err != nil || len(rivals) == 0 {
		return err
	}
	ages := map[domain.ID]store.SessionFacts{id: *session}
	for i, claim := range claims {
		if rival, contested := rivals[claim]; contested {
			if err := b.contest(id, own.Find(keys[i]), rival, ages); err != nil {
				return err
			}
		}
	}
	return nil
}

// contest gives a request to the session that made it: the one where it does not look copied, or
// else the older one. The outcome does not depend on which was read first.
func (b *books) contest(session domain.ID, mine *domain.Request, rival domain.ID, ages map[domain.ID]store.SessionFacts) error {
	if _, known := ages[rival]; !known {
		facts, _, err := b.tx.SessionFacts(rival)
		if err != nil {
			return err
		}
		ages[rival], b.changed = facts, append(b.changed, rival)
	}
	other, err := b.of(rival)
	if err != nil {
		return err
	}
	theirs := other.Find(mine.Key)
	if theirs == nil { // the user deleted that session, and its copies stay uncounted
		mine.Flags |= domain.Foreign
		return nil
	}
	const copied = domain.Inherited | domain.Sidechain
	order := cmp.Or(cmp.Compare(mine.Flags&copied, theirs.Flags&copied), cmp.Compare(ages[session].StartedAt, ages[rival].StartedAt),
		cmp.Compare(ages[session].BornAt, ages[rival].BornAt), cmp.Compare(session, rival))
	winner, loser := theirs, mine
	if order < 0 {
		winner, loser = mine, theirs
		err = b.tx.SetOwner(mine.Shared, session)
	}
	winner.Raise(loser)
	winner.Flags &^= domain.Foreign
	loser.Flags |= domain.Foreign
	return err
}

// noteLimit keeps the latest report of each plan window.
func (b *books) noteLimit(limit domain.Limit) {
	at := slices.IndexFunc(b.limits, limit.SameWindow)
	if at < 0 {
		b.limits = append(b.limits, limit)
	} else if !limit.ObservedAt.Before(b.limits[at].ObservedAt) {
		b.limits[at] = limit
	}
}

// close stores each open ledger with its sums.
func (b *books) close(prices *pricing.Table) error {
	for session, opened := range b.open {
		packed := opened.Encode()
		if len(packed) == 0 {
			continue
		}
		if opened.stored {
			if err := b.tx.ClearUsage(session); err != nil {
				return err
			}
		}
		if err := b.tx.AddUsage(session, opened.Buckets(prices)); err != nil {
			return err
		}
		if err := b.tx.SaveLedger(session, packed); err != nil {
			return err
		}
	}
	for _, limit := range b.limits {
		if err := b.tx.SaveLimit(limit); err != nil {
			return err
		}
	}
	return nil
}

const pricesKey = "prices"

// reprice adds every ledger up again after prices have changed, so that history follows them.
func (ix *Indexer) reprice() error {
	prices := ix.Prices()
	if version, err := ix.Store.Meta(pricesKey); err != nil || version == prices.Version().String() {
		return err
	}
	sessions, err := ix.Store.LedgerIDs()
	if err != nil {
		return err
	}
	// The version is cleared first, so that a run which is cut short is made again.
	if err := ix.Store.Write(func(tx *store.Tx) error { return tx.SetMeta(pricesKey, "") }); err != nil {
		return err
	}
	for some := range slices.Chunk(sessions, 64) {
		err := ix.Store.Write(func(tx *store.Tx) error {
			b := &books{tx: tx, open: map[domain.ID]*book{}}
			for _, session := range some {
				if _, err := b.of(session); err != nil {
					return err
				}
			}
			return b.close(prices)
		})
		if err != nil {
			return err
		}
		ix.Hub.Publish(events.Transcripts, some...)
	}
	return ix.Store.Write(func(tx *store.Tx) error { return tx.SetMeta(pricesKey, prices.Version().String()) })
}
