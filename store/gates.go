package store

import "agentdisplay/internal/domain"

func gateColumns(g *domain.Gate) []any {
	return []any{&g.ID, &g.SessionID, &g.Provider, &g.ProjectAlias, &g.Kind, &g.ToolName, &g.Summary, &g.Dangerous, &g.Reason,
		instant{&g.CreatedAt}, &g.State, &g.Outcome, &g.Decision, instant{&g.SettledAt}, &g.SettledBy, &g.CommandID}
}

// SaveGate stores a gate's summary. A gate that is settled never changes again.
func (t *Tx) SaveGate(g *domain.Gate) error {
	return t.exec(`
		INSERT INTO gates VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16)
		ON CONFLICT DO UPDATE SET state = ?11, outcome = ?12, decision = ?13, settled_at = ?14, settled_by = ?15, command_id = ?16
		WHERE state = 'pending'`,
		g.ID, g.SessionID, g.Provider, g.ProjectAlias, g.Kind, g.ToolName, g.Summary, g.Dangerous, g.Reason,
		millis(g.CreatedAt), g.State, g.Outcome, g.Decision, millis(g.SettledAt), g.SettledBy, g.CommandID)
}

// Gate finds a stored gate.
func (r reader) Gate(id domain.ID) (domain.Gate, error) {
	return existing(r, gateColumns, `SELECT * FROM gates WHERE id = ?`, id, domain.Errorf(domain.NotFound, "there is no request %s", id))
}

// UnsettledGates lists the gates that are stored as pending.
func (r reader) UnsettledGates() ([]domain.Gate, error) {
	return list(r, gateColumns, `SELECT * FROM gates WHERE settled_at = 0`)
}

// SettledGates lists the latest gates that have ended.
func (r reader) SettledGates(limit int) ([]domain.Gate, error) {
	return list(r, gateColumns, `SELECT * FROM gates WHERE settled_at > 0 ORDER BY settled_at DESC LIMIT ?`, limit)
}
