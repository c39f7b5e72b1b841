// Package store is the SQLite database: all SQL and the migrations.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	_ "github.com/mattn/go-sqlite3" // the driver

	"agentdisplay/internal/domain"
)

// Store has one connection that writes and a pool that reads.
type Store struct {
	reader
	readers, writer *sql.DB
}

// reader holds the queries that work both inside and outside a transaction.
type reader struct {
	db interface {
		Query(query string, args ...any) (*sql.Rows, error)
		QueryRow(query string, args ...any) *sql.Row
	}
}

// Tx is a transaction on the writing connection.
type Tx struct {
	reader
	tx *sql.Tx
	// unindexed holds the seq of each new entry, until the search index takes them all at once.
	unindexed []domain.ID
}

// Open creates or upgrades the database at path.
func Open(path string) (*Store, error) {
	// SQLite gives its side files the mode of the main one.
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		if err := createPrivate(path); err != nil {
			return nil, err
		}
	}
	dsn := address(path)
	s := &Store{}
	var err error
	// The cache size is in pages: one in bytes would be converted before a new database has its page size.
	if s.writer, err = sql.Open("sqlite3", dsn+"&_txlock=immediate&_synchronous=NORMAL&_cache_size=350&_secure_delete=ON"); err != nil {
		return nil, err
	}
	if s.readers, err = sql.Open("sqlite3", dsn+"&_query_only=1&_cache_size=48"); err != nil {
		return nil, err
	}
	s.db = s.readers
	s.writer.SetMaxOpenConns(1)
	s.readers.SetMaxOpenConns(4)
	s.readers.SetMaxIdleConns(4)
	if err := s.migrate(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", path, explain(err)), s.Close())
	}
	return s, nil
}

func address(path string) string {
	return (&url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path)}).String() + "?_busy_timeout=15000&_stmt_cache_size=64&_mutex=no"
}

func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.readers.Close(), s.writer.Close()) }

// Widen gives the writing connection a larger cache, for a command that ends soon. In the host, that memory would stay taken.
func (s *Store) Widen() { _, _ = s.writer.Exec(`PRAGMA cache_size = 1200`) }

// Shrink empties the writing connection's cache, which only a first indexing fills.
func (s *Store) Shrink() { _, _ = s.writer.Exec(`PRAGMA shrink_memory`) }

// Write runs change in one transaction, which commits only if change returns nil. A write that
// has begun is not cancelled, so it takes no context.
func (s *Store) Write(change func(tx *Tx) error) error { return explain(s.write(change)) }

func (s *Store) write(change func(tx *Tx) error) error {
	tx, err := s.writer.BeginTx(context.Background(), nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // a no-op after Commit
	t := &Tx{reader: reader{tx}, tx: tx}
	if err := change(t); err != nil {
		return err
	}
	if err := t.indexEntries(); err != nil {
		return err
	}
	return tx.Commit()
}

func (t *Tx) exec(query string, args ...any) error {
	_, err := t.tx.Exec(query, args...)
	return err
}

// changed runs a statement and returns how many rows it touched.
func (t *Tx) changed(query string, args ...any) (int64, error) {
	result, err := t.tx.Exec(query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// list runs a query and scans each row into the targets that columns names.
func list[T any](r reader, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := r.db.Query(query, args...)
	if err != nil {
		return nil, explain(err)
	}
	defer rows.Close()
	items := []T{}
	var item T
	targets := columns(&item)
	for rows.Next() {
		var zero T
		item = zero
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, explain(rows.Err())
}

// one is list for a query that finds at most one row.
func one[T any](r reader, columns func(*T) []any, query string, args ...any) (item T, found bool, err error) {
	err = r.db.QueryRow(query, args...).Scan(columns(&item)...)
	if errors.Is(err, sql.ErrNoRows) {
		return item, false, nil
	}
	return item, err == nil, explain(err)
}

// existing is one for a row that must be there.
func existing[T any](r reader, columns func(*T) []any, query string, id any, missing error) (T, error) {
	item, found, err := one(r, columns, query, id)
	if err == nil && !found {
		err = missing
	}
	return item, err
}

func itself[T any](value *T) []any { return []any{value} }

// instant scans Unix milliseconds into a time; 0 is the zero time.
type instant struct{ target *time.Time }

func (i instant) Scan(value any) error {
	if count, _ := value.(int64); count != 0 {
		*i.target = time.UnixMilli(count)
	}
	return nil
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// Meta returns a named value, or "" if it was never set.
func (r reader) Meta(name string) (string, error) {
	value, _, err := one(r, itself[string], `SELECT value FROM meta WHERE name = ?`, name)
	return value, err
}

// SetMeta stores a named value.
func (t *Tx) SetMeta(name, value string) error {
	return t.exec(`INSERT OR REPLACE INTO meta VALUES (?, ?)`, name, value)
}

// Check has SQLite look for damage and try a write, and returns what it finds as an error.
func (s *Store) Check() error {
	finding, _, err := one(s.reader, itself[string], `PRAGMA quick_check(1)`)
	if err == nil && finding != "ok" {
		return fmt.Errorf("%s (%s)", damaged, finding)
	}
	return cmp.Or(err, s.Write(func(tx *Tx) error { return tx.exec(`DELETE FROM meta WHERE name = ''`) }))
}
