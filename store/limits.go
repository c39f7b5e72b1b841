package store

import (
	"time"

	"agentdisplay/internal/domain"
)

// SaveLimit stores a plan window, unless a later report of it is stored.
func (t *Tx) SaveLimit(l domain.Limit) error {
	return t.exec(`
		INSERT INTO limits VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
		ON CONFLICT DO UPDATE SET used_percent = ?5, resets_at = ?6, observed_at = ?7, source = ?8 WHERE observed_at <= ?7`,
		l.Provider, l.Account, l.Scope, l.WindowMinutes, l.UsedPercent, millis(l.ResetsAt), millis(l.ObservedAt), l.Source)
}

// Limits lists the plan windows, the shortest of each provider first.
func (r reader) Limits() ([]domain.Limit, error) {
	return list(r, func(l *domain.Limit) []any {
		return []any{&l.Provider, &l.Account, &l.Scope, &l.WindowMinutes, &l.UsedPercent, instant{&l.ResetsAt}, instant{&l.ObservedAt}, &l.Source}
	}, `SELECT * FROM limits ORDER BY provider, account, scope, window_minutes`)
}

// Alert is the highest alert that has fired for a gauge, in the window that ends at ResetsAt.
type Alert struct {
	Gauge    string
	ResetsAt time.Time
	Level    int
}

// Alert finds a gauge's alert; its level is 0 if none has fired.
func (r reader) Alert(gauge string) (Alert, error) {
	alert, _, err := one(r, func(a *Alert) []any { return []any{instant{&a.ResetsAt}, &a.Level} }, `SELECT resets_at, level FROM alerts WHERE gauge = ?`, gauge)
	alert.Gauge = gauge
	return alert, err
}

// SaveAlert stores a gauge's alert.
func (t *Tx) SaveAlert(a Alert) error {
	return t.exec(`INSERT OR REPLACE INTO alerts VALUES (?, ?, ?)`, a.Gauge, millis(a.ResetsAt), a.Level)
}
