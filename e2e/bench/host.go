package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// client calls a running host.
type client string

func (c client) call(method, path, body string) gjson.Result {
	response, err := http.DefaultClient.Do(must(http.NewRequest(method, string(c)+path, strings.NewReader(body))))
	check(err)
	defer response.Body.Close()
	text := must(io.ReadAll(response.Body))
	if response.StatusCode != http.StatusOK {
		log.Panicf("%s: %s", path, text)
	}
	return gjson.ParseBytes(text)
}

func (c client) get(path string) gjson.Result { return c.call(http.MethodGet, path, "") }

// approve times one answer, from sending it until the waiting hook has it.
func (c client) approve(timings *samples) {
	released := make(chan gjson.Result)
	go func() {
		released <- c.call(http.MethodPost, "/api/v1/hooks/claude", `{"session_id": "bench", "hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "make"}}`)
	}()
	var id string
	for id == "" {
		time.Sleep(20 * time.Millisecond)
		id = c.get("/api/v1/gates").Get("0.id").Str
	}
	timings.time(func() {
		c.call(http.MethodPost, "/api/v1/gates/"+id+"/decision", `{"decision": "allow"}`)
		<-released
	})
}

func (b *bench) host() {
	b.forget()
	host := b.command(b.binary, "--listen", "127.0.0.1:0")
	output := must(host.StdoutPipe())
	started := time.Now()
	check(host.Start())
	defer func() {
		check(host.Process.Signal(os.Interrupt))
		check(host.Wait())
		fmt.Printf("\nThe host's peak memory: %.0f MB\n", peakMegabytes(host))
	}()
	greeting := strings.Fields(must(bufio.NewReader(output).ReadString('\n')))
	c := client(greeting[len(greeting)-1])

	var counted time.Duration
	var answers samples
	for indexing := true; indexing; {
		c.approve(&answers)
		snapshot := c.get("/api/v1/snapshot")
		if indexing = snapshot.Get("indexing").Bool(); counted == 0 && !snapshot.Get("counting").Bool() {
			counted = time.Since(started)
		}
		time.Sleep(50 * time.Millisecond)
	}
	fmt.Printf("\nThe host's first start\n  totals after     %8.1f s\n  search after     %8.1f s\n", counted.Seconds(), time.Since(started).Seconds())
	fmt.Printf("  an answer meanwhile, of %d: median %.1f ms, 95th percentile %.1f ms\n", len(answers), answers.at(50), answers.at(95))
	part("hooks", b.relay)
	part("routes", c.routes)
	part("commands", b.commands)
	part("idle", func() { idle(host.Process.Pid) })
	part("load", func() { b.load(c) })
}

func (c client) routes() {
	costliest := c.get("/api/v1/sessions?sort=cost").Get("0")
	session := "/sessions/" + costliest.Get("id").Str
	call := session + "/calls/" + c.get("/api/v1"+session+"/turns").Get(`#.entries|@flatten|#(kind=="tool").id`).Str
	fmt.Println("\nRoutes, 95th percentile of 40. The session is the costliest")
	for _, path := range []string{
		"/", "/approvals", "/sessions", "/sessions?sort=cost", "/sessions?page=20", "/sessions?project=" + costliest.Get("projectId").Str,
		"/sessions?sort=cost&model=gpt-5.5&since=2020-01-01", "/sessions?q=test", "/sessions?q=invoice+schema", "/sessions?q=absent", "/sessions?q=cart&status=error",
		"/board", "/board/new", "/new", "/automations", "/devices", "/api/v1/board", "/api/v1/workspaces", "/api/v1/device/snapshot",
		session, call, "/usage", "/usage?days=all&stack=project", "/activity", "/settings", "/settings/rules", "/settings/costs", "/settings/projects",
		"/api/v1/snapshot", "/api/v1/gates", "/api/v1/sessions", "/api/v1" + session, "/api/v1" + session + "/turns",
		"/api/v1/usage", "/api/v1/usage?by=session", "/api/v1/usage.csv?by=project", "/api/v1/search?q=%22go+test%22", "/api/v1/search?q=req", "/api/v1/activity",
	} {
		var timings samples
		for range 40 {
			timings.time(func() { c.get(path) })
		}
		fmt.Printf("  %6.1f ms  %s\n", timings.at(95), path)
	}
}

func (b *bench) commands() {
	fmt.Println("\nCommands beside the host, median of 3")
	for _, line := range []string{"usage --by session", "usage --by project --csv", "audit", "rules check ls", "hooks status", "away", "open --print", "doctor", "backup copy"} {
		var timings samples
		for range 3 {
			command := b.command(b.binary, strings.Fields(line)...)
			command.Env = command.Env[:1] // without a PATH, no agent is started for its version
			timings.time(func() { must(command.Output()) })
			check(os.RemoveAll(filepath.Join(b.home, "copy")))
		}
		fmt.Printf("  %8.1f ms  %s\n", timings.at(50), line)
	}
}
