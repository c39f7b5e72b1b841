package domain

import "time"

// EntryKind is the role of an Entry in the conversation.
type EntryKind string

// The kinds. A Result is never stored: it completes the Call with the same key.
const (
	Prompt EntryKind = "prompt"
	Reply  EntryKind = "reply"
	Call   EntryKind = "tool"
	Result EntryKind = "result"
	Notice EntryKind = "notice"
)

// Outcome is how a tool call, or the event behind a notice, ended.
type Outcome string

// The outcomes.
const (
	Running   Outcome = "running"
	Succeeded Outcome = "ok"
	Errored   Outcome = "failed"
	Refused   Outcome = "denied"
)

// Span locates one line of a transcript.
type Span struct {
	File           ID
	Offset, Length int64
}

// Entry is one step of a conversation.
type Entry struct {
	// ID is unique within the session and the same on every read.
	ID       ID        `json:"id"`
	Subagent ID        `json:"subagentId,omitzero"`
	Kind     EntryKind `json:"kind"`
	At       time.Time `json:"at"`
	// Text is the message, or the summary of a call.
	Text string `json:"text"`
	// Cut is true when Text is only the beginning.
	Cut     bool    `json:"cut,omitempty"`
	Tool    *Tool   `json:"tool,omitempty"`
	Outcome Outcome `json:"outcome,omitempty"`
	// Output is a call's result. It is read on demand and never stored.
	Output string `json:"output,omitempty"`

	Line, ResultLine Span `json:"-"`
}

// Turn is a prompt and all that the agent did about it.
type Turn struct {
	// ID is that of the turn's first entry.
	ID        ID        `json:"id"`
	StartedAt time.Time `json:"startedAt"`
	Prompt    string    `json:"prompt"`
	// Continued is true when the turn's earlier entries are on another page.
	Continued bool    `json:"continued,omitempty"`
	Entries   []Entry `json:"entries"`
	Totals
}
