package handlers

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"agentdisplay/internal/access"
	"agentdisplay/internal/domain"
	"agentdisplay/internal/proc"
	"agentdisplay/internal/provider"
	"agentdisplay/internal/provider/all"
	"agentdisplay/internal/relay"
	"agentdisplay/internal/relay/quick"
	"agentdisplay/internal/triage"
)

func (s *Server) bindHooks() { s.route(access.Relay, http.MethodPost, api+"/hooks/:provider", s.hook) }

// hook takes an event from the relay. While a gate waits, line ends show that the host is alive.
func (s *Server) hook(c *call) error {
	agent, err := all.Find(c.Param("provider"))
	if err != nil {
		return err
	}
	payload, err := c.body(quick.MaxPayloadBytes)
	if err != nil {
		return err
	}
	if !gjson.ValidBytes(payload) || !gjson.ParseBytes(payload).IsObject() {
		return domain.Errorf(domain.Invalid, "a hook's payload must be a JSON object")
	}
	pid, _ := strconv.Atoi(c.Query("pid")) // without one, the process is unknown
	hook := agent.DecodeHook(provider.HookCall{
		Event: c.Query("event"), Payload: gjson.ParseBytes(payload), PID: pid, Unattended: c.Query("unattended") == "true", Elsewhere: c.caller.Level == access.Relay,
	})
	origin := triage.Origin{
		Process: proc.Identify(pid), Terminal: s.host.Redactor.Headline(c.Query("terminal"), 60), Strict: c.Query("strict") == "true", Machine: c.caller.Device, Home: c.Query("home"),
	}
	ctx, cancel := s.whileTrusted(c)
	defer cancel()

	c.Header("Content-Type", "application/json")
	stop := keepAlive(c, hook.Kind == domain.HookWake)
	defer stop()
	reply := s.host.Desk.Handle(ctx, hook, origin)
	if stop(); len(reply) == 0 && (ctx.Err() != nil || hook.Kind == domain.HookWake && s.stopping.Err() != nil) {
		reply = []byte("null") // no reply at all, rather than no decision, so that a relay in strict mode denies, and a waiting one comes back
	} else if len(reply) == 0 && c.Writer.Written() {
		reply = []byte(relay.NoDecision)
	}
	c.Data(http.StatusOK, "application/json", reply)
	return nil
}

// keepAlive writes heartbeats until the returned function is called.
func keepAlive(c *call, isIdle bool) (stop func()) {
	ctx, cancel := context.WithCancel(c.Request.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for pause := relay.Heartbeat; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
				if isIdle {
					pause = relay.IdleHeartbeat
				}
				_, _ = c.Writer.WriteString("\n") // a relay that has gone cancels the request
				c.Writer.Flush()
			}
		}
	}()
	return func() { cancel(); <-stopped }
}
