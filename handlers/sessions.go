package handlers

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"agentdisplay/internal/access"
	"agentdisplay/internal/domain"
	"agentdisplay/internal/present"
	"agentdisplay/internal/provider/all"
	"agentdisplay/internal/usage"
	"agentdisplay/store"
	"agentdisplay/views"
)

const (
	sessionsPerPage = 50
	maxPageSize     = 1000
	maxPageNumber   = 1_000_000
	maxQueryBytes   = 500
)

func (s *Server) bindSessions() {
	s.page("/sessions", "sessions", s.sessionsPage)
	s.route(access.Paired, http.MethodGet, api+"/sessions", func(c *call) error {
		list, err := s.listSessions(c)
		if err != nil {
			return err
		}
		if list.Next != "" {
			c.linkNext(list.Next)
		}
		return c.json(list.Sessions)
	})
}

// searchText reads the words that a user searches for.
func (c *call) searchText() (string, error) {
	if len(c.Query("q")) > maxQueryBytes {
		return "", domain.Errorf(domain.TooLarge, "the search is longer than %d bytes", maxQueryBytes)
	}
	return strings.TrimSpace(c.Query("q")), nil
}

func sessionFilter(c *call) (f store.SessionFilter, err error) {
	f = store.SessionFilter{Provider: c.Query("provider"), Model: c.Query("model"), ByCost: c.Query("sort") == "cost", Archived: c.Query("status") == "archived"}
	if _, err := all.Find(f.Provider); err != nil && f.Provider != "" {
		return f, err
	}
	if status := domain.Status(c.Query("status")); slices.Contains(domain.Statuses, status) {
		f.Statuses = []domain.Status{status}
	} else if status != "" && !f.Archived {
		return f, domain.Errorf(domain.Invalid, "unknown status %.30q: use needs_you, working, idle, error, ended or archived", status)
	}
	period, periodErr := usage.ParseQuery("", c.Query("since"), c.Query("until"), c.Query("timezone"))
	if c.Query("since") != "" || c.Query("until") != "" {
		f.FirstQuarter, f.EndQuarter = period.Quarters()
	}
	var titleErr, projectErr error
	f.Title, titleErr = c.searchText()
	f.Project, projectErr = c.queryID("project")
	return f, cmp.Or(periodErr, titleErr, projectErr)
}

func (s *Server) listSessions(c *call) (list views.SessionList, err error) {
	filter, filterErr := sessionFilter(c)
	page, pageErr := c.number("page", 1, maxPageNumber)
	limit, limitErr := c.number("limit", sessionsPerPage, maxPageSize)
	if err := cmp.Or(filterErr, pageErr, limitErr); err != nil {
		return list, err
	}
	if list.Total, err = s.host.Store.CountSessions(filter); err != nil {
		return list, err
	}
	filter.Offset, filter.Limit = (page-1)*limit, limit
	sessions, err := s.host.Sessions(filter)
	list.Sessions, list.Offset = present.Each(sessions, c.show.Session), filter.Offset
	if page > 1 {
		list.Previous = c.with("page", strconv.Itoa(page-1))
	}
	if page*limit < list.Total {
		list.Next = c.with("page", strconv.Itoa(page+1))
	}
	return list, err
}

func (s *Server) sessionsPage(c *call, frame views.Frame) (templ.Component, error) {
	list, err := s.listSessions(c)
	if err != nil {
		return nil, err
	}
	projects, err := s.host.Store.Projects()
	return views.Sessions{Frame: frame, SessionList: list, Query: c.Request.URL.Query(), Projects: projects}.View(), err
}
