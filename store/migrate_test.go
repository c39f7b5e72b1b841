package store

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"agentdisplay/internal/domain"
)

func open(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestANewDatabaseIsPrivateAndInWALMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#% name.db")
	mode, _, err := one(open(t, path).reader, itself[string], `PRAGMA journal_mode`)
	if mode != "wal" || err != nil {
		t.Errorf("got %q, %v", mode, err)
	}
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestProcessesThatStartTogetherMigrateOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			if s, err := Open(path); err != nil || s.Close() != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	s := open(t, path)
	if _, err := s.writer.Exec(`PRAGMA user_version = 999; PRAGMA journal_mode = DELETE`); err != nil || s.Close() != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadFile(path)
	_, err := Open(path)
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "newer AgentDisplay") || !bytes.Equal(before, after) {
		t.Errorf("got %v", err)
	}
}

func TestTheActivityLogIsAppendOnly(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "test.db"))
	if err := s.Write(func(tx *Tx) error { return tx.Log(domain.Host.Did("allowed", "ls", time.Now())) }); err != nil {
		t.Fatal(err)
	}
	for _, statement := range []string{`DELETE FROM activity`, `UPDATE activity SET action = 'denied'`, `UPDATE activity SET subject = 'pwd'`} {
		if _, err := s.writer.Exec(statement); err == nil || !strings.Contains(err.Error(), "append-only") {
			t.Errorf("%s: got %v", statement, err)
		}
	}
}
