package codex

import (
	"github.com/tidwall/gjson"

	"agentdisplay/internal/domain"
	"agentdisplay/internal/provider"
)

// nameParser reads the index in which Codex keeps the names of threads.
type nameParser struct{}

func (*nameParser) Line(text []byte, out *provider.Reading) bool {
	if !gjson.ValidBytes(text) {
		return false
	}
	if id := gjson.GetBytes(text, "id").Str; id != "" {
		title := domain.Title{Text: gjson.GetBytes(text, "thread_name").Str, Rank: domain.TitleChosen}
		out.Others = append(out.Others, domain.Facts{Provider: name, NativeID: id, Title: title})
	}
	return true
}

func (*nameParser) Finish(*provider.Reading) {}
