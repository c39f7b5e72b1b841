package store

import "agentdisplay/internal/domain"

// SaveLimit stores a plan window, unless a later report of it is stored.
func (t *Tx) SaveLimit(l domain.Limit) error {
	return t.exec(`
		INSERT INTO limits VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
		ON CONFLICT DO UPDATE SET used_percent = ?4, resets_at = ?5, observed_at = ?6, source = ?7 WHERE observed_at <= ?6`,
		l.Provider, l.Scope, l.WindowMinutes, l.UsedPercent, millis(l.ResetsAt), millis(l.ObservedAt), l.Source)
}

// Limits lists the plan windows, the shortest of each provider first.
func (r reader) Limits() ([]domain.Limit, error) {
	return list(r, func(l *domain.Limit) []any {
		return []any{&l.Provider, &l.Scope, &l.WindowMinutes, &l.UsedPercent, instant{&l.ResetsAt}, instant{&l.ObservedAt}, &l.Source}
	}, `SELECT * FROM limits ORDER BY provider, scope, window_minutes`)
}
