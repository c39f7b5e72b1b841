// Package proc answers questions about other processes, without disturbing them.
package proc

import (
	"agentdisplay/internal/domain"
	"agentdisplay/internal/proc/ps"
)

// Gone stands for a process that is known to have ended.
var Gone = domain.Process{PID: -1}

// Identify returns the process that has that pid now, or the zero Process if there is none.
func Identify(pid int) domain.Process {
	if found, running := ps.Inspect(pid); pid > 0 && running {
		return domain.Process{PID: pid, Start: found.Start}
	}
	return domain.Process{}
}

// Alive reports whether the process still runs, and not another with its pid.
func Alive(process domain.Process) bool {
	now := Identify(process.PID)
	return now.PID != 0 && (process.Start == "" || now.Start == "" || now.Start == process.Start)
}

// Child is a process that another one started.
type Child struct {
	PID  int
	Args []string
}
