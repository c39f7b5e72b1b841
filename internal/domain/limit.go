package domain

import "time"

// Limit is one window of a subscription plan, as last reported.
type Limit struct {
	Provider string `json:"provider"`
	// Account is the name of an added agent folder; empty for the default one.
	Account string `json:"account,omitempty"`
	// Scope names the model that the window is confined to; empty for the whole plan.
	Scope         string    `json:"scope,omitempty"`
	WindowMinutes int64     `json:"windowMinutes"`
	UsedPercent   float64   `json:"usedPercent"`
	ResetsAt      time.Time `json:"resetsAt,omitzero"`
	ObservedAt    time.Time `json:"observedAt"`
	Source        string    `json:"source"`
}

// SameWindow reports whether two reports are about the same recurring window.
func (l Limit) SameWindow(other Limit) bool {
	return l.Provider == other.Provider && l.Account == other.Account && l.Scope == other.Scope && l.WindowMinutes == other.WindowMinutes
}

// ResetJitter is how far apart two reports of one window's end can be.
const ResetJitter = 10 * time.Minute
