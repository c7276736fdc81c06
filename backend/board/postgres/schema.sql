CREATE SCHEMA IF NOT EXISTS foredeck;

CREATE TABLE foredeck.format (version integer NOT NULL);
INSERT INTO foredeck.format VALUES (1);

CREATE SEQUENCE foredeck.task_numbers;

-- `task` is the record. The other columns repeat what the queries need of it.
CREATE TABLE foredeck.tasks (
    id text COLLATE "C" PRIMARY KEY,
    stage text NOT NULL CHECK (stage IN ('pending', 'doing', 'review', 'done', 'failed')),
    role text NOT NULL,
    rank smallint NOT NULL,
    created_at timestamptz NOT NULL,
    updated_at timestamptz NOT NULL,
    after text[] NOT NULL,
    task json NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 2000);
CREATE INDEX queue ON foredeck.tasks (role, rank, created_at, id) WHERE stage = 'pending';
CREATE INDEX latest ON foredeck.tasks (stage, updated_at) WHERE stage <> 'pending';

CREATE TABLE foredeck.workers (id text PRIMARY KEY, worker json NOT NULL);

-- The trail, the messages and each worker's log.
CREATE SEQUENCE foredeck.line_numbers;
CREATE TABLE foredeck.lines (
    stream text NOT NULL,
    seq bigint NOT NULL DEFAULT nextval('foredeck.line_numbers'),
    line text NOT NULL,
    PRIMARY KEY (stream, seq)
);

-- A follower would miss a line that committed after one with a higher number. So a line of a stream with many writers
-- is numbered again as it commits, in turn. The server takes the lock and frees it: a paused client never holds it.
CREATE FUNCTION foredeck.publish() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(TG_RELID::bigint);
    UPDATE foredeck.lines SET seq = nextval('foredeck.line_numbers') WHERE stream = NEW.stream AND seq = NEW.seq;
    NOTIFY foredeck;
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER publish AFTER INSERT ON foredeck.lines DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.stream LIKE 'events/%') EXECUTE FUNCTION foredeck.publish();
