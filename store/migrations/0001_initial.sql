-- Times are Unix milliseconds, money is nano-dollars, and all text from agents is redacted.

CREATE TABLE meta (
  name  TEXT PRIMARY KEY,
  value TEXT NOT NULL
) WITHOUT ROWID;

-- A transcript and how far each of its two cursors has read.
CREATE TABLE files (
  id        INTEGER PRIMARY KEY,
  path      TEXT NOT NULL,
  provider  TEXT NOT NULL
);

CREATE TABLE cursors (
  file_id        INTEGER NOT NULL,
  depth          INTEGER NOT NULL,
  -- Identifies the size, time and parser version at which the file was last read to its end.
  stamp          INTEGER NOT NULL,
  parser_version INTEGER NOT NULL,
  position       INTEGER NOT NULL,
  -- A hash of the bytes before the position, which shows whether the file was rewritten.
  tail           INTEGER NOT NULL,
  skipped_lines  INTEGER NOT NULL,
  state          BLOB,
  PRIMARY KEY (depth, file_id)
) WITHOUT ROWID;

CREATE TABLE projects (
  id    INTEGER PRIMARY KEY,
  path  TEXT NOT NULL,
  alias TEXT NOT NULL COLLATE NOCASE
);
CREATE INDEX projects_by_alias ON projects (alias);

CREATE TABLE sessions (
  id             INTEGER PRIMARY KEY,
  provider       TEXT NOT NULL,
  native_id      TEXT NOT NULL,
  project_id     INTEGER NOT NULL,
  cwd            TEXT NOT NULL,
  branch         TEXT NOT NULL,
  model          TEXT NOT NULL,
  title          TEXT NOT NULL,
  title_rank     INTEGER NOT NULL,
  started_at     INTEGER NOT NULL,
  updated_at     INTEGER NOT NULL,
  context_tokens INTEGER NOT NULL,
  context_window INTEGER NOT NULL,
  -- The age of the session's file when first seen, which settles who pays for a copied request.
  born_at        INTEGER NOT NULL,
  -- What the transcript last said.
  signal_status  TEXT NOT NULL DEFAULT '',
  signal_at      INTEGER NOT NULL DEFAULT 0,
  signal_note    TEXT NOT NULL DEFAULT '',
  -- What all sources together say.
  status         TEXT NOT NULL DEFAULT 'ended',
  status_since   INTEGER NOT NULL DEFAULT 0,
  activity       TEXT NOT NULL DEFAULT '',
  pid            INTEGER NOT NULL DEFAULT 0,
  process_start  TEXT NOT NULL DEFAULT '',
  terminal       TEXT NOT NULL DEFAULT '',
  -- What the user set.
  name           TEXT NOT NULL DEFAULT '',
  archived       INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sessions_by_time ON sessions (updated_at);
CREATE INDEX sessions_open ON sessions (status) WHERE status != 'ended';

-- Every request of a session, packed by package ledger. Table usage is derived from it.
CREATE TABLE ledgers (
  session_id INTEGER PRIMARY KEY,
  requests   BLOB NOT NULL
);

-- The one session that counts a request which several transcripts hold.
CREATE TABLE request_owners (
  request_id INTEGER PRIMARY KEY,
  session_id INTEGER NOT NULL
);

CREATE TABLE usage (
  session_id       INTEGER NOT NULL,
  quarter          INTEGER NOT NULL,
  model            TEXT NOT NULL,
  input            INTEGER NOT NULL,
  output           INTEGER NOT NULL,
  cache_read       INTEGER NOT NULL,
  cache_write      INTEGER NOT NULL,
  requests         INTEGER NOT NULL,
  cost             INTEGER NOT NULL,
  unpriced         INTEGER NOT NULL,
  incomplete       INTEGER NOT NULL,
  cache_breaks     INTEGER NOT NULL,
  credits          REAL NOT NULL,
  premium_requests REAL NOT NULL,
  PRIMARY KEY (session_id, quarter, model)
) WITHOUT ROWID;

CREATE TABLE subagents (
  session_id  INTEGER NOT NULL,
  id          INTEGER NOT NULL,
  kind        TEXT NOT NULL,
  description TEXT NOT NULL,
  PRIMARY KEY (session_id, id)
) WITHOUT ROWID;

-- Short summaries of the conversation, with where the transcript holds the rest.
CREATE TABLE entries (
  -- The time, shifted left by 20 bits, plus a count within the millisecond: the order of the
  -- conversation, and of search results.
  seq           INTEGER PRIMARY KEY,
  session_id    INTEGER NOT NULL,
  id            INTEGER NOT NULL,
  subagent_id   INTEGER NOT NULL,
  kind          TEXT NOT NULL,
  text          TEXT NOT NULL,
  cut           INTEGER NOT NULL,
  tool_name     TEXT NOT NULL,
  tool_kind     TEXT NOT NULL,
  outcome       TEXT NOT NULL,
  file_id       INTEGER NOT NULL,
  line_offset   INTEGER NOT NULL,
  line_length   INTEGER NOT NULL,
  result_offset INTEGER NOT NULL DEFAULT 0,
  result_length INTEGER NOT NULL DEFAULT 0,
  UNIQUE (session_id, id)
);
CREATE INDEX entries_in_order ON entries (session_id, subagent_id);

-- Prompts and tool summaries, by seq.
CREATE VIRTUAL TABLE search USING fts4(text, content="entries", tokenize=unicode61, order=DESC, matchinfo=fts3);

-- What a deleted session's transcript says up to this time is never stored again.
CREATE TABLE deletions (
  session_id INTEGER PRIMARY KEY,
  until      INTEGER NOT NULL
);

-- The highest alert that has fired in the current window of each plan limit and budget.
CREATE TABLE alerts (
  gauge     TEXT PRIMARY KEY,
  resets_at INTEGER NOT NULL,
  level     INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE limits (
  provider       TEXT NOT NULL,
  account        TEXT NOT NULL,
  scope          TEXT NOT NULL,
  window_minutes INTEGER NOT NULL,
  used_percent   REAL NOT NULL,
  resets_at      INTEGER NOT NULL,
  observed_at    INTEGER NOT NULL,
  source         TEXT NOT NULL,
  PRIMARY KEY (provider, account, scope, window_minutes)
) WITHOUT ROWID;

CREATE TABLE gates (
  id            INTEGER PRIMARY KEY,
  session_id    INTEGER NOT NULL,
  provider      TEXT NOT NULL,
  project_alias TEXT NOT NULL,
  kind          TEXT NOT NULL,
  tool_name     TEXT NOT NULL,
  summary       TEXT NOT NULL,
  dangerous     INTEGER NOT NULL,
  reason        TEXT NOT NULL,
  created_at    INTEGER NOT NULL,
  state         TEXT NOT NULL,
  outcome       TEXT NOT NULL,
  decision      TEXT NOT NULL,
  settled_at    INTEGER NOT NULL,
  settled_by    TEXT NOT NULL,
  command_id    TEXT NOT NULL
);
CREATE INDEX gates_by_time ON gates (settled_at);

-- Keys that the host has issued, by their SHA-256.
CREATE TABLE access_keys (
  hash       BLOB PRIMARY KEY,
  role       TEXT NOT NULL,
  -- A hash of the pairing key that it was traded for: replacing that key ends this one.
  parent     BLOB NOT NULL,
  expires_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE activity (
  id            INTEGER PRIMARY KEY,
  at            INTEGER NOT NULL,
  action        TEXT NOT NULL,
  actor         TEXT NOT NULL,
  origin        TEXT NOT NULL,
  provider      TEXT NOT NULL,
  project_alias TEXT NOT NULL,
  session_id    INTEGER NOT NULL,
  subject       TEXT NOT NULL,
  detail        TEXT NOT NULL
);
-- The one change allowed is blanking what a line says, when the user deletes its session.
CREATE TRIGGER activity_never_changes BEFORE UPDATE ON activity
WHEN (NEW.id, NEW.at, NEW.action, NEW.actor, NEW.origin, NEW.provider, NEW.project_alias, NEW.session_id, NEW.subject, NEW.detail)
  != (OLD.id, OLD.at, OLD.action, OLD.actor, OLD.origin, OLD.provider, '', OLD.session_id, '(deleted)', '')
BEGIN SELECT RAISE(ABORT, 'the activity log is append-only'); END;
CREATE TRIGGER activity_never_shrinks BEFORE DELETE ON activity
BEGIN SELECT RAISE(ABORT, 'the activity log is append-only'); END;
