package handlers

import (
	"net/http"
	"strings"

	"agentdisplay/internal/access"
	"agentdisplay/internal/events"
	"agentdisplay/views"
)

// Opening is how a browser on this computer gets in.
type Opening struct {
	URL string `json:"url"`
	// Link is URL with a key, where the system cannot tell whose browser it is.
	Link string `json:"link"`
}

func (s *Server) bindPair() {
	s.route(access.Public, http.MethodGet, "/pair", func(c *call) error { return c.render(http.StatusOK, views.Pair()) })
	s.route(access.Public, http.MethodPost, "/pair", s.pair)
	s.route(access.Owner, http.MethodPost, api+"/open", func(c *call) error {
		// A key on a browser's command line shows in the process list, so it is passed only where needed.
		if access.CanTellAccounts() {
			return c.json(Opening{URL: s.url, Link: s.url})
		}
		grant, err := s.host.Keys.OwnerKey()
		if err != nil {
			return err
		}
		return c.json(Opening{URL: s.url, Link: s.url + "/#open=" + grant.Key})
	})
}

func (s *Server) pair(c *call) error {
	var request struct {
		Key string `json:"key"`
	}
	if err := c.bindJSON(&request); err != nil {
		return err
	}
	grant, err := s.host.Keys.Pair(c.caller, strings.TrimSpace(request.Key))
	if err != nil {
		return err
	}
	s.host.Hub.Publish(events.Activity)
	return c.json(grant)
}
