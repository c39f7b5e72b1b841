package handlers

import (
	"encoding/csv"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
)

func TestSavingKeepsTheUsersFileAndIsLogged(t *testing.T) {
	const saved = "\ufeff{\r\n\t// as agreed\r\n\t\"waitSeconds\": 30,\r\n}\r\n"
	r := newRig(t, saved)
	post := func(path, body string) reply { return r.do(computer, http.MethodPost, "/settings/"+path, body) }
	r.expect(post("rules/custom", "action=deny&pattern="+url.QueryEscape("(oops")), http.StatusBadRequest, "missing closing )")
	r.expect(post("waits", "waitSeconds=0&awayWaitSeconds=5"), http.StatusBadRequest, "from 1 to")
	r.expect(post("rules/prefix", "prefix=npm+test"), http.StatusOK)
	r.expectReply(r.hook("claude", "PermissionRequest", bash("npm test -- -u")), "allow")

	text, _ := os.ReadFile(r.host.State.Settings())
	if !strings.HasPrefix(string(text), strings.TrimSuffix(saved, "}\r\n")+"\t\"rules\": {\r\n\t\t\"autoApprove\"") {
		t.Errorf("got %q", text)
	}
	r.await("/activity", "#.[action,actor,detail]",
		`[["allowed","the rule npm test","Auto-approved"],["settings","this computer","added autoApprove {\"prefix\":\"npm test\"}"]]`)
}

func TestEditsToTheFileTakeEffectAndABrokenOneDoesNot(t *testing.T) {
	r := newRig(t, "")
	r.write(".agentdisplay/settings.json", `{"strict": true}`)
	r.await("/snapshot", "strict", "true")
	if _, err := os.Stat(r.host.State.StrictMark()); err != nil {
		t.Error(err)
	}
	for text, cause := range map[string]string{
		"{\n\"strict\": false\n\"waitSeconds\": 5}": "line 3, column 1", "{\n\n\"strikt\": false}": "line 3, column 1: there is no setting",
		"{\n\"waitSeconds\": \"5\"}": "line 2, column 18: waitSeconds cannot be a string",
	} {
		r.write(".agentdisplay/settings.json", text)
		r.host.Settings.Reload()
		r.expect(r.get("/"), http.StatusOK, "last good settings", cause, ">Strict<")
		r.expect(r.do(computer, http.MethodPost, "/settings/rules/prefix", "prefix=ls"), http.StatusBadRequest, cause)
	}
}

func TestExportedActivityRunsNoFormula(t *testing.T) {
	r := newRig(t, "")
	id, _ := r.raise("claude", "PermissionRequest", fields{"tool_name": "=cmd|' /c calc'!A1", "cwd": "/work/@SUM(1)", "tool_input": fields{"a": "1;+2\n-3"}})
	r.decide(computer, id, deny)
	rows, err := csv.NewReader(strings.NewReader(r.get(api + "/activity.csv?q=CALC+denied").body)).ReadAll()
	if err != nil || len(rows) != 2 || rows[1][5] != "'@SUM(1)" || rows[1][6] != "'=cmd|' /c calc'!A1: a: 1;'+2\n'-3" {
		t.Errorf("got %q, %v", rows, err)
	}
	r.await("/activity?q=nothing", "@this", "[]")
}
