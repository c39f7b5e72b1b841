// Package relay is the hook's side: it hands an agent's event to the host and prints the reply.
// Whatever goes wrong, it ends quickly and quietly with no decision, or in strict mode with a denial.
package relay

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"agentdisplay/internal/domain"
	"agentdisplay/internal/proc"
	"agentdisplay/internal/provider"
	"agentdisplay/internal/provider/all"
	"agentdisplay/internal/relay/quick"
	"agentdisplay/internal/state"
)

const (
	// Heartbeat is how often the host writes a line end while it holds a request.
	Heartbeat = 250 * time.Millisecond
	// IdleHeartbeat is that of a hook which waits for a message, perhaps for hours.
	IdleHeartbeat = 4 * time.Second

	wakeRetry          = 2 * time.Second
	remoteReplyTimeout = 3 * time.Second
)

// Finish sees to an event that was not simply answered. It never fails: agents read an exit code other than 0 as an order to block.
func Finish(attempt *quick.Attempt, stdout io.Writer) {
	defer func() { _ = recover() }()
	agent, unknown := all.Find(attempt.Provider)
	if unknown != nil {
		return
	}
	reply, err := awaitLocal(attempt.Reply, attempt.Err)
	if errors.Is(err, quick.ErrElsewhere) {
		reply, err = askByAddress(agent, &attempt.Event)
	}
	if attempt.Name == quick.WakeEvent {
		reply = awaitMessage(&attempt.Event, reply, err)
	} else if err != nil {
		reply = fallback(agent, &attempt.Event)
	}
	if len(reply) > 0 {
		signal.Ignore(syscall.SIGPIPE) // the agent may have stopped listening
		_, _ = stdout.Write(reply)     // nobody is left to tell
	}
}

// awaitMessage outlasts a restart of this computer's host for as long as the agent runs, and returns the message as text.
func awaitMessage(event *quick.Event, reply []byte, err error) []byte {
	for agent, wasHeld := proc.Identify(event.PID), errors.Is(err, errLost); wasHeld && err != nil && !errors.Is(err, quick.ErrElsewhere) && proc.Alive(agent); {
		time.Sleep(wakeRetry)
		reply, err = awaitLocal(event.Post())
	}
	return []byte(gjson.GetBytes(reply, "reason").Str)
}

func fallback(agent *provider.Provider, event *quick.Event) []byte {
	if _, err := os.Stat(state.Dir(event.StateFolder).StrictMark()); !event.Strict && err != nil {
		return nil
	}
	hook := agent.DecodeHook(provider.HookCall{Event: event.Name, Payload: gjson.ParseBytes(event.Payload)})
	if hook.Kind != domain.HookPreTool && hook.Kind != domain.HookPermission {
		return nil
	}
	return hook.Reply(domain.Answer{
		Decision: domain.Deny,
		Message:  "Denied by AgentDisplay's strict mode: its host gave no answer. The user must start it, or turn strict mode off.",
	})
}

// askByAddress posts the event to AGENTDISPLAY_HOST, and waits for as long as that shows signs of life.
func askByAddress(agent *provider.Provider, event *quick.Event) ([]byte, error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	client, terminal := NewClient(state.Dir(event.StateFolder)), watchTerminal(agent, event)
	watchdog := time.AfterFunc(remoteReplyTimeout, cancel)
	defer watchdog.Stop()
	response, err := client.open(ctx, http.MethodPost, event.Address(), event.Payload)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.ContentLength == 0 {
		return nil, nil
	}
	return await(response.Body, func() bool {
		watchdog.Reset(silenceTimeout)
		return !client.isElsewhere || !terminal.isOver()
	})
}
