package store

import (
	"strconv"
	"strings"

	"agentdisplay/internal/domain"
)

// conditions builds a WHERE clause from fixed text and bound values.
type conditions struct {
	parts []string
	args  []any
}

func (c *conditions) add(condition string, args ...any) {
	c.parts, c.args = append(c.parts, condition), append(c.args, args...)
}

func (c *conditions) sql() (string, []any) {
	if len(c.parts) == 0 {
		return "", nil
	}
	return " WHERE " + strings.Join(c.parts, " AND "), c.args
}

// idArray writes ids as a JSON array for json_each: one argument costs far less than one for each.
func idArray(ids []domain.ID) string {
	array := append(make([]byte, 0, 20*len(ids)+2), '[')
	for i, id := range ids {
		if i > 0 {
			array = append(array, ',')
		}
		array = strconv.AppendInt(array, int64(id), 10)
	}
	return string(append(array, ']'))
}

// pairs runs a query of two id columns, and maps the first to the second.
func (r reader) pairs(query string, args ...any) (map[domain.ID]domain.ID, error) {
	rows, err := list(r, func(p *[2]int64) []any { return []any{&p[0], &p[1]} }, query, args...)
	if err != nil {
		return nil, err
	}
	pairs := make(map[domain.ID]domain.ID, len(rows))
	for _, row := range rows {
		pairs[domain.ID(row[0])] = domain.ID(row[1])
	}
	return pairs, nil
}

func noLimitIfZero(limit int) int {
	if limit == 0 {
		return -1
	}
	return limit
}
