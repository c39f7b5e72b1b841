package automation

import (
	"errors"
	"reflect"
	"slices"

	"agentdisplay/internal/board"
	"agentdisplay/internal/domain"
	"agentdisplay/internal/jsonfile"
	"agentdisplay/internal/present"
	"agentdisplay/store"
)

const (
	fileVersion = 1
	// MaxFileBytes bounds an import.
	MaxFileBytes = 16 << 20
)

// File is board.json. It names secrets, and holds none.
type File struct {
	Version     int                 `json:"version"`
	Tasks       []domain.Draft      `json:"tasks"`
	Automations []domain.Automation `json:"automations"`
}

// Export lists the unfinished tasks and the automations, with the home folder as ~.
func (e *Engine) Export() (File, error) {
	tasks, tasksErr := e.Store.Tasks()
	automations, err := e.Store.Automations()
	file, anywhere := File{Version: fileVersion, Tasks: []domain.Draft{}, Automations: automations}, present.Audience{Home: e.Board.Settings.UserHome}
	for _, task := range tasks {
		if task.Workspace = anywhere.Text(task.Workspace); task.IsOpenWork() {
			file.Tasks = append(file.Tasks, task.Draft)
		}
	}
	for i := range automations {
		automations[i].Workspace = anywhere.Text(automations[i].Workspace)
	}
	return file, errors.Join(tasksErr, err)
}

// Imported counts what an import added.
type Imported struct {
	Tasks       int `json:"tasks"`
	Automations int `json:"automations"`
}

// Import adds all of a file, paused, or nothing. What is on the board already is left out.
func (e *Engine) Import(text []byte, actor domain.Actor) (added Imported, err error) {
	var file File
	if _, err := jsonfile.Decode(text, &file); err != nil {
		return added, domain.Errorf(domain.Invalid, "that is no board file: %v", err)
	} else if file.Version != fileVersion {
		return added, domain.Errorf(domain.Invalid, `a board file has "version": %d, and this one has %d`, fileVersion, file.Version)
	} else if len(file.Tasks) > board.MaxOpen || len(file.Automations) > MaxAutomations {
		return added, domain.Errorf(domain.TooLarge, "a board holds at most %d tasks and %d automations", board.MaxOpen, MaxAutomations)
	}
	existing, tasksErr := e.Store.Tasks()
	automations, err := e.Store.Automations()
	if err := errors.Join(tasksErr, err); err != nil {
		return added, err
	}
	var tasks []domain.Task
	for i, draft := range file.Tasks {
		task, err := e.Board.Prepare(draft)
		if err != nil {
			return added, domain.Errorf(domain.Invalid, "nothing was imported, because of task %d: %v", i+1, err)
		}
		if task.State = domain.TaskPaused; !slices.ContainsFunc(existing, func(t domain.Task) bool { return t.IsOpenWork() && t.Draft == task.Draft }) {
			tasks = append(tasks, task)
		}
	}
	var fresh []domain.Automation
	for i, a := range file.Automations {
		if err := e.Prepare(&a); err != nil {
			return added, domain.Errorf(domain.Invalid, "nothing was imported, because of automation %d: %v", i+1, err)
		}
		if a.Paused = true; !slices.ContainsFunc(automations, func(b domain.Automation) bool {
			return a.Name == b.Name && a.Workspace == b.Workspace && a.Trigger == b.Trigger && a.Schedule == b.Schedule && reflect.DeepEqual(a.Steps, b.Steps)
		}) {
			fresh = append(fresh, a)
		}
	}
	return Imported{len(tasks), len(fresh)}, e.write(func(tx *store.Tx) error {
		err := e.Board.AddWithin(tx, actor, tasks)
		for i := range fresh {
			err = errors.Join(err, e.Add(tx, &fresh[i], actor))
		}
		return err
	})
}
