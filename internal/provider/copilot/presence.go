package copilot

import (
	"fmt"
	"os"
	"path/filepath"

	"agentdisplay/internal/domain"
)

// openSessions reads the inuse.<pid>.lock files. One stays after a kill, so callers check the process.
func openSessions(home string, recent []string) (open []domain.Presence, sure bool) {
	for _, id := range recent {
		if !filepath.IsLocal(id) {
			continue
		}
		files, _ := os.ReadDir(filepath.Join(home, stateFolder, id)) // it may belong to another home
		for _, file := range files {
			var pid int
			if _, err := fmt.Sscanf(file.Name(), "inuse.%d.lock", &pid); err == nil {
				open = append(open, domain.Presence{NativeID: id, Process: domain.Process{PID: pid}})
			}
		}
	}
	return open, false
}
