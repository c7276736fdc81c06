-- Format 1. All of it follows from foredeck.db, so the file can be deleted and is then made again.
CREATE TABLE progress (seq INTEGER NOT NULL);
INSERT INTO progress VALUES (0);

-- A block's searchable text, in pieces that overlap. A later id is a later piece of news.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    shard INTEGER NOT NULL,
    session_id TEXT NOT NULL,
    block INTEGER NOT NULL,
    piece INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    kind TEXT NOT NULL,
    at REAL NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (session_id, block, piece)
);

-- Each has an FTS5 table, grams_ID. FTS5 forgets deleted text only when a whole table is rewritten, so they are small.
CREATE TABLE shards (id INTEGER PRIMARY KEY, characters INTEGER NOT NULL);

-- The shards in which a session has ever had a passage.
CREATE TABLE holdings (session_id TEXT NOT NULL, shard INTEGER NOT NULL, PRIMARY KEY (session_id, shard)) WITHOUT ROWID;
