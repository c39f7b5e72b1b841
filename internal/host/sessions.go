package host

import (
	"cmp"
	"slices"
	"time"

	"agentdisplay/internal/domain"
	"agentdisplay/store"
)

// failedStaysFor is how long a session that ended in an error stays among the live ones.
const failedStaysFor = 30 * time.Minute

// Sessions lists sessions, each with a context window where one is known.
func (h *Host) Sessions(filter store.SessionFilter) ([]domain.Session, error) {
	sessions, err := h.Store.Sessions(filter)
	for i := range sessions {
		h.addWindow(&sessions[i])
	}
	return sessions, err
}

// Session finds one session.
func (h *Host) Session(id domain.ID) (domain.Session, error) {
	session, err := h.Store.Session(id)
	h.addWindow(&session)
	return session, err
}

// addWindow falls back on the model's usual window. One that the session has outgrown is plainly not its own.
func (h *Host) addWindow(s *domain.Session) {
	if usual := h.Prices().ContextWindow(s.Model); s.ContextWindow == 0 && usual >= s.ContextTokens {
		s.ContextWindow = usual
	}
}

// LiveSessions lists the open sessions, newest first. That order does not change as they work.
func (h *Host) LiveSessions() ([]domain.Session, error) {
	sessions, err := h.Sessions(store.SessionFilter{
		Statuses: []domain.Status{domain.NeedsYou, domain.Working, domain.Idle, domain.Failed}, FailedSince: h.Now().Add(-failedStaysFor),
	})
	slices.SortFunc(sessions, func(a, b domain.Session) int {
		return cmp.Or(b.StartedAt.Compare(a.StartedAt), cmp.Compare(a.ID, b.ID))
	})
	return sessions, err
}
