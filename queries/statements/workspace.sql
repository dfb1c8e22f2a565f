-- The program's statements. Each follows a line "-- name: NAME", by which the code asks for it.

-- name: workspace.identify
SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
FROM pragma_application_id, pragma_user_version;

-- name: workspace.connect
PRAGMA foreign_keys = ON;
PRAGMA trusted_schema = ON;
PRAGMA wal_autocheckpoint = 0;
PRAGMA secure_delete = ON;
PRAGMA synchronous = FULL;
PRAGMA query_only = ON;

-- name: workspace.use_wal
PRAGMA page_size = 16384;
PRAGMA journal_mode = WAL;

-- name: workspace.use_journal
PRAGMA page_size = 16384;
PRAGMA journal_mode = DELETE;

-- name: workspace.journal_mode
SELECT journal_mode FROM pragma_journal_mode;

-- name: workspace.allow_writing
PRAGMA query_only = OFF;

-- name: workspace.forbid_writing
PRAGMA query_only = ON;

-- name: workspace.enlarge_cache
-- A change to many sessions updates indexes all over. With 64 MiB, their pages are written once.
PRAGMA cache_size = -65536;

-- name: workspace.begin_reading
BEGIN;

-- name: workspace.begin_writing
BEGIN IMMEDIATE;

-- name: workspace.commit
COMMIT;

-- name: workspace.rollback
ROLLBACK;

-- name: workspace.savepoint
SAVEPOINT part;

-- name: workspace.release
RELEASE part;

-- name: workspace.rollback_to_savepoint
ROLLBACK TO part;
RELEASE part;

-- name: workspace.ignore_foreign_keys
-- A migration that rebuilds a table must not delete the rows that refer to it.
PRAGMA foreign_keys = OFF;

-- name: workspace.lacks_indexes
SELECT EXISTS (SELECT 1 FROM sessions) AND NOT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'session_files_by_file');

-- name: workspace.add_indexes
-- Only changes to sessions need these, and they would slow the first import.
CREATE INDEX IF NOT EXISTS sessions_by_participant ON sessions (participant);
CREATE INDEX IF NOT EXISTS session_files_by_file ON session_files (file_id, ordinal);

-- name: workspace.check
PRAGMA quick_check;

-- name: workspace.revision
SELECT value FROM settings WHERE key = 'revision';

-- name: workspace.origins
SELECT DISTINCT origin FROM files WHERE origin IS NOT NULL;

-- name: workspace.simulated
SELECT count(*) FROM session_attributes WHERE key = 'simulated' AND value = 'yes';

-- name: workspace.has_simulated
SELECT 1 FROM attribute_sets WHERE instr(lower(pairs), '"simulated":"yes"') LIMIT 1;

-- name: workspace.contents
SELECT EXISTS (SELECT 1 FROM sessions), EXISTS (SELECT 1 FROM sessions WHERE actions > 0),
    EXISTS (SELECT 1 FROM sessions WHERE key_events + mouse_events > 0),
    EXISTS (SELECT 1 FROM sessions WHERE task <> (SELECT task FROM sessions WHERE task IS NOT NULL));

-- name: workspace.has_dates
SELECT 1 FROM sessions WHERE start_us >= ?1 LIMIT 1;

-- name: workspace.totals
SELECT count(*), count(DISTINCT participant), coalesce(sum(events), 0) FROM sessions;

-- name: setting.get
SELECT value FROM settings WHERE key = ?1;

-- name: setting.put
INSERT OR REPLACE INTO settings VALUES (?1, ?2);

-- name: output.add
INSERT OR REPLACE INTO outputs VALUES (?1, ?2, ?3);

-- name: output.exists
SELECT count(*) FROM outputs WHERE path = ?1 AND size = ?2;

-- name: output.digests
SELECT digest FROM outputs WHERE size = ?1 AND digest IS NOT NULL;

-- name: workspace.read_without_locks
-- With this, SQLite keeps the index of the WAL in memory, and needs no FILE-shm.
PRAGMA locking_mode = EXCLUSIVE;

-- name: workspace.keep_in_memory
-- A temporary database is written to disk only once it outgrows this cache, of 1 GiB.
PRAGMA cache_size = -1048576;
PRAGMA journal_mode = MEMORY;
