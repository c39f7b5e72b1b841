package claude

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"agentdisplay/internal/domain"
)

const (
	// statusLineEvent is our name for the status line's input, which comes through the relay like a hook's.
	statusLineEvent = "StatusLine"
	// UsageURL is the undocumented endpoint from which Claude Code gets a plan's limits.
	UsageURL = "https://api.anthropic.com/api/oauth/usage"

	fiveHours = 5 * 60
	sevenDays = 7 * 24 * 60
)

func statusLineLimits(payload gjson.Result) (limits []domain.Limit) {
	for key, minutes := range map[string]int64{"five_hour": fiveHours, "seven_day": sevenDays} {
		if window := payload.Get("rate_limits." + key); window.Get("used_percentage").Type == gjson.Number {
			limit := domain.Limit{Provider: name, WindowMinutes: minutes, UsedPercent: window.Get("used_percentage").Num, Source: "status line"}
			if resets := window.Get("resets_at").Int(); resets > 0 {
				limit.ResetsAt = time.Unix(resets, 0)
			}
			limits = append(limits, limit)
		}
	}
	return limits
}

// UsageLimits reads a reply from UsageURL.
func UsageLimits(reply gjson.Result) (limits []domain.Limit) {
	add := func(window gjson.Result, percentKey, scope string, minutes int64) {
		if percent := window.Get(percentKey); percent.Type == gjson.Number {
			limits = append(limits, domain.Limit{
				Provider: name, Scope: scope, WindowMinutes: minutes, UsedPercent: percent.Num, ResetsAt: window.Get("resets_at").Time(), Source: "usage collector",
			})
		}
	}
	add(reply.Get("five_hour"), "utilization", "", fiveHours)
	add(reply.Get("seven_day"), "utilization", "", sevenDays)
	add(reply.Get("seven_day_opus"), "utilization", "Opus", sevenDays)
	add(reply.Get("seven_day_sonnet"), "utilization", "Sonnet", sevenDays)
	for _, window := range reply.Get(`limits.#(kind=="weekly_scoped")#`).Array() {
		if model := window.Get("scope.model.display_name").Str; model != "" {
			add(window, "percent", model, sevenDays)
		}
	}
	return limits
}

// AccessToken reads the token that Claude Code is signed in with. It never refreshes it.
func AccessToken(ctx context.Context, home string, now time.Time) (string, error) {
	text, err := os.ReadFile(filepath.Join(home, ".credentials.json"))
	if os.IsNotExist(err) && runtime.GOOS == "darwin" {
		item := "Claude Code-credentials"
		if userHome, _ := os.UserHomeDir(); home != filepath.Join(userHome, ".claude") {
			item += fmt.Sprintf("-%.4x", sha256.Sum256([]byte(home)))
		}
		text, err = exec.CommandContext(ctx, "/usr/bin/security", "find-generic-password", "-w", "-s", item).Output()
	}
	login := gjson.GetBytes(text, "claudeAiOauth")
	token := strings.TrimSpace(login.Get("accessToken").Str)
	if err != nil || token == "" {
		return "", errors.New("no subscription is signed in: run /login in Claude Code")
	}
	if expires := login.Get("expiresAt").Int(); expires > 0 && expires < now.UnixMilli() {
		return "", errors.New("the sign-in has expired: using Claude Code renews it")
	}
	return token, nil
}
