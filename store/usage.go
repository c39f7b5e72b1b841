package store

import (
	"maps"
	"slices"
	"strings"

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

// Ownership says which session counts a request that several transcripts may hold.
type Ownership struct{ Request, Session domain.ID }

// Claim records each ownership whose request has no owner yet. It returns the owners of the others.
func (t *Tx) Claim(claims []Ownership) (map[domain.ID]domain.ID, error) {
	taken := map[domain.ID]domain.ID{}
	args := make([]any, 0, 2*claimsPerStatement)
	for some := range slices.Chunk(claims, claimsPerStatement) {
		// Every statement has the same text, so SQLite prepares it once. The last claim fills what is left.
		args = args[:0]
		for i := range claimsPerStatement {
			claim := some[min(i, len(some)-1)]
			args = append(args, int64(claim.Request), int64(claim.Session))
		}
		claimed, err := t.changed(`INSERT OR IGNORE INTO request_owners VALUES `+claimRows, args...)
		if err == nil && claimed < int64(len(some)) {
			var owners map[domain.ID]domain.ID
			owners, err = t.pairs(`SELECT request_id, session_id FROM (VALUES `+claimRows+`) CROSS JOIN request_owners ON request_id = column1 WHERE session_id != column2`, args...)
			maps.Copy(taken, owners)
		}
		if err != nil {
			return nil, err
		}
	}
	return taken, nil
}

const claimsPerStatement = 64

var claimRows = strings.Repeat(`, (?, ?)`, claimsPerStatement)[2:]

// SetOwner hands a request to another session.
func (t *Tx) SetOwner(o Ownership) error {
	return t.exec(`UPDATE request_owners SET session_id = ? WHERE request_id = ?`, o.Session, o.Request)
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
