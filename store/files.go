package store

import (
	"slices"
	"strconv"
	"strings"

	"agentdisplay/internal/domain"
)

// File is a transcript on disk.
type File struct {
	ID       domain.ID
	Path     string
	Provider string
}

// Cursor is how far a file has been read at one depth.
type Cursor struct {
	File          domain.ID
	Depth         int
	Stamp         domain.ID
	ParserVersion int
	Position      int64
	Tail          domain.ID
	SkippedLines  int64
	State         []byte
}

// Stamps returns, for each depth and file, the stamp of its cursor.
func (r reader) Stamps() (stamps [2]map[domain.ID]domain.ID, err error) {
	// Every run starts here, and one long value costs far less than a row for each file.
	text, _, err := one(r, itself[string], `SELECT COALESCE(group_concat(depth || ' ' || file_id || ' ' || stamp, ' '), '') FROM cursors`)
	if err != nil {
		return stamps, err
	}
	numbers := strings.Fields(text)
	stamps = [2]map[domain.ID]domain.ID{make(map[domain.ID]domain.ID, len(numbers)/3), {}}
	for cursor := range slices.Chunk(numbers, 3) {
		file, _ := strconv.ParseInt(cursor[1], 10, 64) // SQLite wrote them
		stamp, _ := strconv.ParseInt(cursor[2], 10, 64)
		stamps[cursor[0][0]-'0'][domain.ID(file)] = domain.ID(stamp)
	}
	return stamps, nil
}

// Cursor returns a file's cursor, which is at the start if the file was never read.
func (r reader) Cursor(file domain.ID, depth int) (Cursor, error) {
	cursor, _, err := one(r, func(c *Cursor) []any {
		return []any{&c.Stamp, &c.ParserVersion, &c.Position, &c.Tail, &c.SkippedLines, &c.State}
	}, `SELECT stamp, parser_version, position, tail, skipped_lines, state FROM cursors WHERE depth = ? AND file_id = ?`, depth, file)
	cursor.File, cursor.Depth = file, depth
	return cursor, err
}

// File finds a transcript by its id.
func (r reader) File(id domain.ID) (File, bool, error) {
	return one(r, func(f *File) []any { return []any{&f.ID, &f.Path, &f.Provider} }, `SELECT id, path, provider FROM files WHERE id = ?`, id)
}

// SkippedLines counts the lines of present files that could not be read.
func (r reader) SkippedLines() (int64, error) {
	count, _, err := one(r, itself[int64], `
		SELECT COALESCE(SUM(worst), 0) FROM (SELECT MAX(skipped_lines) AS worst FROM cursors WHERE skipped_lines > 0 GROUP BY file_id)`)
	return count, err
}

// SaveFile records where a transcript is.
func (t *Tx) SaveFile(f File) error {
	return t.exec(`INSERT OR IGNORE INTO files VALUES (?, ?, ?)`, f.ID, f.Path, f.Provider)
}

// SaveCursor moves a cursor. Call it in the transaction that stores what was read.
func (t *Tx) SaveCursor(c Cursor) error {
	return t.exec(`INSERT OR REPLACE INTO cursors VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		c.File, c.Depth, c.Stamp, c.ParserVersion, c.Position, c.Tail, c.SkippedLines, c.State)
}

// ForgetFiles drops the cursors of transcripts that are gone. What was read from them stays.
func (t *Tx) ForgetFiles(ids []domain.ID) error {
	array := idArray(ids)
	if err := t.exec(`DELETE FROM cursors WHERE depth IN (0, 1) AND file_id IN (SELECT value FROM json_each(?))`, array); err != nil {
		return err
	}
	return t.exec(`DELETE FROM files WHERE id IN (SELECT value FROM json_each(?))`, array)
}
