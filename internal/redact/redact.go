// Package redact hides credentials in text. It has two layers: exact secrets, which are always
// hidden, and a heuristic that finds credentials by their shape, their context or their randomness.
//
// Every tool call and every indexed summary passes through here, so the heuristic is a few linear
// scans rather than a list of regular expressions.
package redact

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"agentdisplay/internal/domain"
)

// Mask stands in for what was hidden.
const Mask = "[redacted]"

// minExactLength keeps a trivial secret from blanking out ordinary text.
const minExactLength = 6

// Redactor is safe for concurrent use.
type Redactor struct {
	heuristic bool
	mu        sync.RWMutex
	exact     []string
}

// New makes a redactor that always hides the given secrets.
func New(heuristic bool, secrets ...string) *Redactor {
	r := &Redactor{heuristic: heuristic}
	for _, secret := range secrets {
		r.Add(secret)
	}
	return r
}

// Add makes secret always hidden from now on.
func (r *Redactor) Add(secret string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(secret) >= minExactLength && !slices.Contains(r.exact, secret) {
		r.exact = append(r.exact, secret)
	}
}

// Text hides credentials in prose, code or output.
func (r *Redactor) Text(text string) string { return apply(text, r.find(text)) }

// Command is Text for a shell command. It leaves each stretch for which acts returns true, so
// that a reviewer is never kept from seeing what would run.
func (r *Redactor) Command(command string, acts func(stretch string) bool) string {
	return apply(command, slices.DeleteFunc(r.find(command), func(s span) bool { return !s.exact && acts(command[s.start:s.end]) }))
}

// lookahead is how far past a cut we read, so that a secret which straddles it is still recognised.
const lookahead = 2048

// Summary redacts the beginning of text, cuts it to limit bytes, and reports whether more follows.
func (r *Redactor) Summary(text string, limit int) (string, bool) {
	window, windowCut := domain.Clip(text, limit+lookahead)
	summary, cut := domain.Clip(r.Text(window), limit)
	return summary, cut || windowCut
}

// Headline is Summary for one short line.
func (r *Redactor) Headline(text string, limit int) string {
	summary, _ := r.Summary(strings.TrimSpace(text), 4*limit)
	return domain.Headline(summary, limit)
}

// span is a stretch of text to hide.
type span struct {
	start, end int
	// exact marks a secret that is hidden whatever surrounds it.
	exact bool
}

func (r *Redactor) find(text string) []span {
	found := findOwnKeys(text)
	r.mu.RLock()
	for _, secret := range r.exact {
		for at := range occurrences(text, secret) {
			found = append(found, span{at, at + len(secret), true})
		}
	}
	r.mu.RUnlock()
	if r.heuristic {
		found = findPrivateKeys(text, found)
		found = findURLPasswords(text, found)
		found = findNamedValues(text, found)
		found = findArguments(text, found)
		found = findTokens(text, found)
	}
	return found
}

// KeyPrefix starts every key that AgentDisplay issues. The host keeps most of them only as hashes,
// so the prefix is how the exact layer knows them.
const KeyPrefix = "adk_"

func findOwnKeys(text string) (found []span) {
	for at := range occurrences(text, KeyPrefix) {
		if end := scan(text, at+len(KeyPrefix), isAlnum); end-at >= 24 {
			found = append(found, span{at, end, true})
		}
	}
	return found
}

func apply(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for i, s := range spans {
		if i == 0 || s.start > done {
			out.WriteString(text[done:s.start])
			out.WriteString(Mask)
		}
		done = max(done, s.end)
	}
	out.WriteString(text[done:])
	return out.String()
}
