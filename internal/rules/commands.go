package rules

import (
	"slices"
	"strings"

	"agentdisplay/internal/domain"
	"agentdisplay/internal/shell"
)

const (
	downloaders    = "curl wget fetch http https xh aria2c iwr irm invoke-webrequest invoke-restmethod .downloadstring"
	networkClients = downloaders + " nc ncat netcat socat telnet websocat open xdg-open"
)

func runsDownload(_ *call, l *line) bool {
	fetched := func(programs []string) bool {
		return slices.ContainsFunc(programs, func(program string) bool { return isListed(program, downloaders) })
	}
	switch {
	case l.is("eval source . iex invoke-expression"), strings.HasPrefix(l.program, "$("):
		return fetched(l.Piped) || fetched(l.Substituted)
	case !shell.IsShell(l.program) && !shell.IsInterpreter(l.program) && !l.is("pwsh powershell"):
		return false
	case fetched(l.Piped) && l.ReadsCode():
		return true
	}
	// A download that is the code itself, rather than an argument for it.
	return fetched(l.Substituted) && l.has(`^ (-\w+ )*(\$\(|/dev/fd/)`)
}

func writesToDevice(_ *call, l *line) bool {
	return slices.ContainsFunc(l.Writes, func(path string) bool { return strings.HasPrefix(path, "/dev/") && lazy(blockDev).MatchString(path) })
}

func isDatabaseClient(program string) bool {
	return isListed(program, "psql pgcli mysql mycli mariadb sqlite sqlite3 litecli duckdb sqlcmd invoke-sqlcmd sqlplus usql cockroach clickhouse "+
		"clickhouse-client cqlsh mongo mongosh snowsql bq trino wrangler turso prisma redis-cli")
}

const (
	// sqlQuotes matches the strings and comments inside SQL, where a statement is only mentioned.
	sqlQuotes      = `'[^']*'|(?m:(?:^|\s)--\s.*$)|/\*(?s:.*?)\*/`
	destructiveSQL = `(^|[;=\n]|^-[ceq]|\bbegin\b)\s*(drop\s+(table|database|schema|keyspace|owned|materialized|view|index|user|role)\b|truncate\s+[\w"\[` + "`" + `]|` +
		`alter\s+table\s[^;]*\bdrop\s+column\b|flush(all|db)\b)|\.(dropDatabase|drop)\(\s*\)|\.(deleteMany|remove)\(\s*(\{\s*\})?\s*\)`
	// These touch every row unless a WHERE follows.
	wholeTableSQL = `(?:^|[;=\n])\s*((?:delete\s+from|update\s+\S+\s+set)\s[^;]*)`
)

func runsDestructiveSQL(_ *call, l *line) bool {
	if !isDatabaseClient(l.program) {
		return false
	}
	return slices.ContainsFunc(append(slices.Clone(l.words), l.Input), func(text string) bool {
		text = lazy(sqlQuotes).ReplaceAllString(text, " ")
		return lazy(destructiveSQL).MatchString(text) || slices.ContainsFunc(lazy(wholeTableSQL).FindAllString(text, -1), func(statement string) bool {
			return !lazy(`\bwhere\b`).MatchString(statement) || lazy(`\bwhere\s+(1\s*=\s*1|true)\s*$`).MatchString(statement)
		})
	})
}

// reachesHost finds a request to our own API, and a kill aimed at our process.
func reachesHost(c *call, l *line) bool {
	switch {
	case l.is("kill"):
		return slices.ContainsFunc(c.script.Commands, func(other shell.Command) bool {
			text := strings.Join(other.Words, " ")
			return isListed(other.Program(), "pgrep pidof lsof grep") && (strings.Contains(text, "agentdisplay") || c.namesHost(text))
		})
	case l.is(networkClients), l.is("fuser"):
		return c.namesHost(l.args)
	}
	return shell.IsInterpreter(l.program) && c.namesHost(l.Code())
}

func (c *call) namesHost(text string) bool {
	if lazy(`/api/v1/gates/\S*decision|agentdisplay\.sock`).MatchString(text) {
		return true
	}
	return len(c.Ports) > 0 && !strings.HasSuffix(strings.TrimSpace(text), "/healthz") &&
		lazy(`(:|localhost |127\.0\.0\.1 |-k )(`+strings.Join(c.Ports, "|")+`)\b`).MatchString(text)
}

func (c *call) fetchesFromHost() bool {
	return c.tool.Kind == domain.ToolWeb && c.namesHost(c.tool.Subject)
}
