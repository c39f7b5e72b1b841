package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"

	"agentdisplay/internal/usage"
)

// peakMegabytes is the most memory that a finished process held.
func peakMegabytes(command *exec.Cmd) float64 {
	peak := float64(reflect.ValueOf(command.ProcessState.SysUsage()).Elem().FieldByName("Maxrss").Int())
	if runtime.GOOS == "darwin" {
		return peak / 1e6
	}
	return peak * 1024 / 1e6
}

// usage runs the two programs in turns, so that both meet the same machine.
func (b *bench) usage() {
	native := must(filepath.Glob(".build/peers/node_modules/@ccusage/*/bin/ccusage"))
	if len(native) == 0 {
		log.Panic("npm has no native ccusage for this system")
	}
	peer := must(filepath.Abs(native[0]))
	check(os.Chmod(peer, 0o755))
	var theirs, first, later samples
	var theirPeak, ourPeak float64
	for run := range *runs + 1 {
		if run == 1 { // the first round only fills the page cache
			theirs, first, later = nil, nil, nil
		}
		command := b.command(peer, "daily", "--offline", "--json")
		theirs.time(func() { must(command.Output()) })
		theirPeak = max(theirPeak, peakMegabytes(command))
		b.forget()
		ourPeak = max(ourPeak, b.ourUsage(&first))
		for range 5 {
			b.ourUsage(&later)
		}
	}
	fmt.Printf("\nusage --json, median of %d; totals exact in every run\n", *runs)
	fmt.Printf("  ccusage          %8.1f ms  %4.0f MB\n", theirs.at(50), theirPeak)
	fmt.Printf("  first run        %8.1f ms  %4.0f MB  %.1f times as fast\n", first.at(50), ourPeak, theirs.at(50)/first.at(50))
	fmt.Printf("  later runs       %8.1f ms           %.0f times as fast\n", later.at(50), theirs.at(50)/later.at(50))
}

func (b *bench) ourUsage(timings *samples) (peak float64) {
	command := b.command(b.binary, "usage", "--json")
	var output []byte
	timings.time(func() { output = must(command.Output()) })
	var report usage.Report
	check(json.Unmarshal(output, &report))
	if report.Totals.Tokens != b.truth.Tokens || report.Totals.Requests != b.truth.Requests {
		log.Panicf("wrong totals: got %+v, want %+v", report.Totals, b.truth)
	}
	return peakMegabytes(command)
}

// relay times a whole hook process beside the peer's, for commands that neither stops.
func (b *bench) relay() {
	peer := must(filepath.Abs(".build/peers/node_modules/.bin/cc-safety-net"))
	var theirs, ours samples
	for i := range 200 {
		line := []string{"git status", "npm test -- --run cart && git diff --stat", "rg -n TODO src | head -20", "cat package.json | jq .scripts"}[i%4]
		payload := fmt.Sprintf(`{"session_id": "bench", "cwd": %q, "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": %q}}`, b.home, line)
		run := func(timings *samples, command *exec.Cmd) {
			command.Stdin = strings.NewReader(payload)
			timings.time(func() {
				if reply := must(command.Output()); len(reply) > 0 {
					log.Panicf("%s said %s", command.Path, reply)
				}
			})
		}
		run(&theirs, b.command(peer, "hook", "--coding-cli"))
		run(&ours, b.command(b.binary, "hook", "claude", "PreToolUse", "--strict")) // it would deny if the host did not answer
	}
	fmt.Printf("\nPreToolUse hook as a whole process, median of 200\n  cc-safety-net    %8.1f ms\n", theirs.at(50))
	fmt.Printf("  relay and host   %8.1f ms           %.1f times as fast\n", ours.at(50), theirs.at(50)/ours.at(50))
}
