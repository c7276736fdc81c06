-- Format 1. `events` is the truth; the other tables are folded from it in the same transaction.
CREATE TABLE events (seq INTEGER PRIMARY KEY, session_id TEXT NOT NULL, body TEXT NOT NULL);
CREATE INDEX events_by_session ON events (session_id, seq);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    body TEXT NOT NULL,
    options TEXT NOT NULL DEFAULT '[]',
    commands TEXT NOT NULL DEFAULT '[]'
);

CREATE TABLE blocks (
    session_id TEXT NOT NULL,
    id INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    seq INTEGER NOT NULL, -- The last event that changed it, and its time. The search index follows these.
    at REAL NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (session_id, id)
);
CREATE INDEX blocks_by_change ON blocks (seq);
CREATE INDEX blocks_by_turn ON blocks (session_id, turn, id);

-- A block's text in pieces of a fixed length, so that adding to a long text rewrites only its last piece.
CREATE TABLE texts (
    session_id TEXT NOT NULL,
    block INTEGER NOT NULL,
    piece INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (session_id, block, piece)
);

-- AUTOINCREMENT: the number of a deleted proposal must never come to mean another.
CREATE TABLE proposals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL,
    status TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX proposals_by_status ON proposals (status);
CREATE INDEX proposals_by_session ON proposals (session_id);

-- What turns cost, for totals over time.
CREATE TABLE spending (session_id TEXT NOT NULL, at REAL NOT NULL, amount REAL NOT NULL, currency TEXT NOT NULL);
CREATE INDEX spending_by_time ON spending (at);

-- Processes that a crash would leave behind.
CREATE TABLE children (mark TEXT PRIMARY KEY, processes TEXT NOT NULL);

-- What each turn, undo and redo did to a workspace. The contents are in a git directory under `checkpoints`.
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    session_id TEXT NOT NULL,
    workspace TEXT NOT NULL,
    started REAL NOT NULL,
    ended REAL,
    body TEXT NOT NULL
);
CREATE INDEX steps_by_session ON steps (session_id);
CREATE INDEX steps_by_workspace ON steps (workspace, ended);
