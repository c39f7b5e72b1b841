package store

import (
	"agentdisplay/internal/domain"
)

func totalsColumns(t *domain.Totals) []any {
	return []any{&t.Input, &t.Output, &t.CacheRead, &t.CacheWrite, &t.Requests, (*int64)(&t.Cost),
		&t.Unpriced, &t.Incomplete, &t.CacheBreaks, &t.Credits, &t.PremiumRequests}
}

// Ledger returns a session's packed requests; none if it has no ledger.
func (r reader) Ledger(session domain.ID) ([]byte, error) {
	packed, _, err := one(r, itself[[]byte], `SELECT requests FROM ledgers WHERE session_id = ?`, session)
	return packed, err
}

// LedgerIDs lists the sessions that have a ledger.
func (r reader) LedgerIDs() ([]domain.ID, error) {
	return list(r, itself[domain.ID], `SELECT session_id FROM ledgers`)
}

// SaveLedger replaces a session's packed requests.
func (t *Tx) SaveLedger(session domain.ID, packed []byte) error {
	return t.exec(`INSERT OR REPLACE INTO ledgers VALUES (?, ?)`, session, packed)
}

// ClearUsage drops a session's buckets.
func (t *Tx) ClearUsage(session domain.ID) error {
	return t.exec(`DELETE FROM usage WHERE session_id = ?`, session)
}

// AddUsage stores buckets that the session does not have yet.
func (t *Tx) AddUsage(session domain.ID, buckets []domain.Bucket) error {
	for _, b := range buckets {
		err := t.exec(`INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, int64(session), b.Quarter, b.Model,
			b.Input, b.Output, b.CacheRead, b.CacheWrite, b.Requests, int64(b.Cost), b.Unpriced, b.Incomplete, b.CacheBreaks, b.Credits, b.PremiumRequests)
		if err != nil {
			return err
		}
	}
	return nil
}

// Claim makes session the owner of each request that has none. It returns the owners of the others.
func (t *Tx) Claim(session domain.ID, requests []domain.ID) (map[domain.ID]domain.ID, error) {
	ids := idArray(requests)
	claimed, err := t.changed(`INSERT OR IGNORE INTO request_owners SELECT value, ? FROM json_each(?)`, session, ids)
	if err != nil || claimed == int64(len(requests)) {
		return nil, err
	}
	return t.pairs(`SELECT request_id, session_id FROM json_each(?) CROSS JOIN request_owners ON request_id = value WHERE session_id != ?`, ids, session)
}

// SetOwner hands a request to another session.
func (t *Tx) SetOwner(request, session domain.ID) error {
	return t.exec(`UPDATE request_owners SET session_id = ? WHERE request_id = ?`, session, request)
}

// UsageRow is a bucket with the session that it belongs to.
type UsageRow struct {
	Session domain.ID
	domain.Bucket
}

func usageColumns(u *UsageRow) []any {
	return append([]any{(*int64)(&u.Session), &u.Quarter, &u.Model}, totalsColumns(&u.Totals)...)
}

// Usage returns the buckets of the quarter hours from first up to, but not including, end.
func (r reader) Usage(first, end int64) ([]UsageRow, error) {
	return list(r, usageColumns, `SELECT * FROM usage WHERE quarter >= ? AND quarter < ? ORDER BY session_id`, first, end)
}

// UsageOf returns all buckets of the given sessions.
func (r reader) UsageOf(sessions []domain.ID) ([]UsageRow, error) {
	return list(r, usageColumns, `SELECT usage.* FROM json_each(?) CROSS JOIN usage ON session_id = value`, idArray(sessions))
}
