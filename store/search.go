package store

import (
	"strings"
	"time"
	"unicode"

	"agentdisplay/internal/domain"
)

const isSearchable = `kind IN ('prompt', 'tool')`

// indexEntries adds this transaction's new entries to the search index. In order and in one
// statement, they make one segment.
func (t *Tx) indexEntries() error {
	if len(t.unindexed) == 0 {
		return nil
	}
	return t.exec(`INSERT INTO search (docid, text) SELECT seq, text FROM entries
		WHERE seq IN (SELECT value FROM json_each(?)) AND `+isSearchable+` ORDER BY seq DESC`, idArray(t.unindexed))
}

// In a Hit's snippet, each match stands between these.
const (
	MatchStart = "\ue000"
	MatchEnd   = "\ue001"
)

// Hit is a prompt or a tool call that matches a search.
type Hit struct {
	SessionID    domain.ID        `json:"sessionId"`
	SubagentID   domain.ID        `json:"subagentId,omitzero"`
	EntryID      domain.ID        `json:"entryId"`
	Title        string           `json:"title"`
	ProjectAlias string           `json:"projectAlias"`
	Kind         domain.EntryKind `json:"kind"`
	ToolName     string           `json:"toolName,omitempty"`
	At           time.Time        `json:"at"`
	Snippet      string           `json:"-"`
}

// matchQuery turns what a user typed into a query in which nothing acts as an operator. Words in
// quotes, or joined by punctuation, must stand together. The last word may be unfinished.
func matchQuery(text string) string {
	var phrases []string
	for i, part := range strings.Split(text, `"`) {
		chunks := strings.Fields(part)
		if i%2 == 1 {
			chunks = []string{part}
		}
		for _, chunk := range chunks {
			if words := strings.FieldsFunc(chunk, func(c rune) bool { return !unicode.In(c, unicode.L, unicode.N, unicode.M) }); len(words) > 0 {
				phrases = append(phrases, `"`+strings.Join(words, " ")+`"`)
			}
		}
	}
	query := strings.Join(phrases, " ")
	if lastWord := query[strings.LastIndexAny(strings.TrimSuffix(query, `"`), `" `)+1:]; len(lastWord) > 3 && !strings.HasSuffix(text, `"`) {
		return strings.TrimSuffix(query, `"`) + `*"`
	}
	return query
}

const fewEntries = 30_000

// Search finds the words of f.Title in the sessions that the rest of the filter selects, latest first.
func (r reader) Search(f SessionFilter) ([]Hit, error) {
	query := matchQuery(f.Title)
	if f.Title = ""; query == "" {
		return []Hit{}, nil
	}
	where, args := f.where()
	// Under a narrow filter, listing its entries is cheaper than looking up the session of each match.
	selected := `SELECT seq FROM sessions s CROSS JOIN entries ON session_id = s.id` + where
	count, _, err := one(r, itself[int], `SELECT count(*) FROM (`+selected+` LIMIT ?)`, append(args, fewEntries)...)
	if err != nil || count == 0 {
		return []Hit{}, err
	}
	if count < fewEntries {
		where = ` WHERE +docid IN (` + selected + `)`
	}
	return list(r, func(h *Hit) []any {
		return []any{&h.SessionID, &h.SubagentID, &h.EntryID, &h.Title, &h.ProjectAlias, &h.Kind, &h.ToolName, instant{&h.At}, &h.Snippet}
	}, `SELECT s.id, subagent_id, e.id, iif(name = '', title, name), COALESCE((SELECT alias FROM projects WHERE id = project_id), ''),
			kind, tool_name, seq >> 20, snippet(search, '`+MatchStart+`', '`+MatchEnd+`', '…', 0, 24)
		FROM search CROSS JOIN entries e ON seq = docid CROSS JOIN sessions s ON s.id = e.session_id`+where+`
		AND search MATCH ? ORDER BY docid DESC LIMIT ? OFFSET ?`, append(args, query, f.Limit, f.Offset)...)
}
