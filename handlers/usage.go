package handlers

import (
	"net/http"

	"agentdisplay/internal/access"
	"agentdisplay/internal/usage"
)

func (s *Server) bindUsage() {
	s.route(access.Paired, http.MethodGet, api+"/usage", func(c *call) error {
		report, err := s.usageReport(c)
		if err != nil {
			return err
		}
		return c.json(report)
	})
}

func (s *Server) usageReport(c *call) (usage.Report, error) {
	query, err := usage.ParseQuery(c.Query("by"), c.Query("since"), c.Query("until"), c.Query("timezone"))
	if err != nil {
		return usage.Report{}, err
	}
	report, err := usage.Run(s.host.Store, query)
	for i := range report.Rows {
		report.Rows[i].Label = c.show.Text(report.Rows[i].Label)
	}
	return report, err
}
