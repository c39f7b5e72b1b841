package domain

import "time"

// Limit is one window of a subscription plan, as last reported.
type Limit struct {
	Provider string `json:"provider"`
	// Scope names the model that the window is confined to; empty for the whole plan.
	Scope         string    `json:"scope,omitempty"`
	WindowMinutes int64     `json:"windowMinutes"`
	UsedPercent   float64   `json:"usedPercent"`
	ResetsAt      time.Time `json:"resetsAt,omitzero"`
	ObservedAt    time.Time `json:"observedAt"`
	Source        string    `json:"source"`
}
