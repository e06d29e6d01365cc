-- Format 1. Every BLOB is JSON text, or several such texts with the byte 0x1E between them.

-- The latest commits' entries, of all games together. `places` lists each one's address and
-- sequence. An entry that is also in `chapters`, or is of a game since deleted, does not count.
CREATE TABLE log (
    id INTEGER PRIMARY KEY,
    alive_ms INTEGER NOT NULL,
    places BLOB NOT NULL,
    entries BLOB NOT NULL
);

CREATE TABLE games (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    address TEXT NOT NULL UNIQUE,
    -- The commit in `log` that started it. Earlier entries of this address are another game's.
    born INTEGER NOT NULL,
    -- The sequences of its last snapshot and of its last chapter.
    snapshot INTEGER NOT NULL,
    filed INTEGER NOT NULL,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    time_ms INTEGER NOT NULL,
    wake_ms INTEGER,
    -- Why it is set aside, if it is.
    reason TEXT
);
CREATE INDEX finished ON games (time_ms) WHERE status = 'finished';

-- A game's entries since the chapter before, up to `sequence`, and any snapshot as of that one.
CREATE TABLE chapters (
    game INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    head BLOB,
    entries BLOB NOT NULL,
    UNIQUE (game, sequence)
);

-- The rows of a game's tables, as of its last snapshot.
CREATE TABLE table_rows (
    game INTEGER NOT NULL,
    name TEXT NOT NULL,
    key BLOB NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (game, name, key)
) WITHOUT ROWID;

-- What a row was before the snapshot of `sequence` changed it. NULL means that it did not exist.
CREATE TABLE earlier_rows (
    game INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    name TEXT NOT NULL,
    key BLOB NOT NULL,
    value BLOB,
    PRIMARY KEY (game, sequence, name, key)
) WITHOUT ROWID;

-- Deleted games whose chapters and rows are still to be cleared away, a few at a time.
CREATE TABLE discarded (game INTEGER PRIMARY KEY);
CREATE TRIGGER discard AFTER DELETE ON games BEGIN
    INSERT INTO discarded VALUES (old.id);
END;

-- On the shelves `mail`, `receipts`, `bots`, `settings` and `outages`.
CREATE TABLE notes (
    shelf TEXT NOT NULL,
    key NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (shelf, key)
) WITHOUT ROWID;
