package claude

import (
	"github.com/tidwall/gjson"

	"agentdisplay/internal/domain"
	"agentdisplay/internal/provider"
)

// decodeTool serves both transcripts and hooks.
func decodeTool(toolName string, arguments gjson.Result) domain.Tool {
	in := provider.NewInput(arguments)
	tool := domain.Tool{Name: toolName, Kind: domain.ToolOther}
	switch toolName {
	case "Bash", "PowerShell", "Monitor":
		tool.Kind, tool.Subject, tool.Purpose = domain.ToolCommand, in.Text("command"), in.Text("description")
		tool.Escalates = arguments.Get("dangerouslyDisableSandbox").Bool()
	case "Write":
		tool.Kind = domain.ToolEdit
		tool.Changes = []domain.Change{{Path: in.Text("file_path"), Action: "write", After: in.Text("content")}}
	case "Edit":
		tool.Kind = domain.ToolEdit
		tool.Changes = []domain.Change{{Path: in.Text("file_path"), Action: "edit", Before: in.Text("old_string"), After: in.Text("new_string")}}
		if !arguments.Get("replace_all").Bool() {
			in.Take("replace_all")
		}
	case "MultiEdit":
		tool.Kind = domain.ToolEdit
		path := in.Text("file_path")
		for _, edit := range in.Take("edits").Array() {
			tool.Changes = append(tool.Changes, domain.Change{Path: path, Action: "edit", Before: edit.Get("old_string").Str, After: edit.Get("new_string").Str})
		}
	case "NotebookEdit":
		tool.Kind = domain.ToolEdit
		tool.Changes = []domain.Change{{Path: in.Text("notebook_path"), Action: "edit", After: in.Text("new_source")}}
	case "Read":
		tool.Kind, tool.Paths = domain.ToolRead, in.Paths("file_path")
	case "Grep", "Glob":
		tool.Kind, tool.Subject, tool.Paths = domain.ToolSearch, in.Text("pattern"), in.Paths("path")
	case "WebFetch", "WebSearch":
		tool.Kind, tool.Subject = domain.ToolWeb, in.Text("url", "query")
	case "Agent", "Task":
		tool.Kind, tool.Subject = domain.ToolAgent, in.Text("description")
	case "AskUserQuestion":
		tool.Kind, tool.Questions = domain.ToolQuestion, in.Questions()
	case "ExitPlanMode":
		tool.Kind, tool.Plan = domain.ToolPlan, in.Text("plan")
		in.Take("planFilePath")
	}
	return in.Finish(tool)
}
