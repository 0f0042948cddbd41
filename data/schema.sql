-- Tables named ls_* are the private layout. The rest are public, and are described in
-- docs/reference/tables.md. Columns that name another ls_ table, and all text of events, hold ids.

CREATE TABLE runs (
    run           INTEGER PRIMARY KEY,
    is_loaded     INTEGER NOT NULL,
    target        TEXT,
    start_unix_ns INTEGER,
    duration_ns   INTEGER,
    weight_unit   TEXT
);

CREATE TABLE warnings (
    name     TEXT NOT NULL,
    count    INTEGER NOT NULL,
    detail   TEXT,
    severity TEXT NOT NULL
);

-- Facts about the recording, for people: its template, device and so on.
CREATE TABLE properties (
    name  TEXT PRIMARY KEY,
    value TEXT
);

CREATE TABLE ls_trace (
    title       TEXT,
    start_ns    INTEGER,
    end_ns      INTEGER,
    sample_ns   INTEGER,
    weight_unit INTEGER
);

CREATE TABLE ls_string (
    id   INTEGER PRIMARY KEY,
    text TEXT
);

-- A thread, or with no tid a process as a whole.
CREATE TABLE ls_owner (
    id         INTEGER PRIMARY KEY,
    pid        INTEGER,
    tid        INTEGER,
    name       TEXT,
    process    TEXT,
    has_events INTEGER
);

CREATE TABLE ls_lane (
    id            INTEGER PRIMARY KEY,
    parent        INTEGER,
    first_child   INTEGER,
    next_sibling  INTEGER,
    kind          INTEGER,
    role          INTEGER,
    title         TEXT,
    name          INTEGER,
    owner         INTEGER,
    unit          INTEGER,
    starts_folded INTEGER,
    drawn_from    INTEGER,
    track_count   INTEGER,
    mark_count    INTEGER,
    event_count   INTEGER,
    busy          INTEGER,
    low           REAL,
    high          REAL
);

CREATE TABLE ls_image (
    id        INTEGER PRIMARY KEY,
    name      TEXT,
    uuid      TEXT,
    is_system INTEGER
);

CREATE TABLE ls_frame (
    id           INTEGER PRIMARY KEY,
    symbol       INTEGER,
    raw_symbol   INTEGER,
    image        INTEGER,
    image_offset INTEGER,
    address      INTEGER,
    file         INTEGER,
    line         INTEGER
);

-- Stacks form a prefix tree: a node is a frame called from an earlier node.
CREATE TABLE ls_node (
    id     INTEGER PRIMARY KEY,
    caller INTEGER,
    frame  INTEGER
);

-- The same nodes in order, for reading them all: each is two varints, its id less its caller's
-- and its frame.
CREATE TABLE ls_node_block (
    id    INTEGER PRIMARY KEY,
    links BLOB
);

-- The nodes that events refer to.
CREATE TABLE ls_stack (
    id INTEGER PRIMARY KEY
);

-- CPU weight of the main process by innermost frame, and the few functions that lead it.
CREATE TABLE ls_frame_weight (
    frame  INTEGER,
    weight INTEGER
);

CREATE TABLE ls_hot_function (
    frame INTEGER,
    share REAL
);

CREATE TABLE ls_sample (
    id      INTEGER PRIMARY KEY,
    time_ns INTEGER,
    owner   INTEGER,
    cpu     INTEGER,
    state   INTEGER,
    weight  INTEGER,
    stack   INTEGER
);

CREATE TABLE ls_interval (
    id          INTEGER PRIMARY KEY,
    lane        INTEGER,
    start_ns    INTEGER,
    duration_ns INTEGER,
    name        INTEGER,
    detail      INTEGER,
    owner       INTEGER,
    cpu         INTEGER,
    stack       INTEGER,
    is_open     INTEGER,
    waker       INTEGER,
    fields      INTEGER
);

CREATE TABLE ls_signpost (
    id          INTEGER PRIMARY KEY,
    lane        INTEGER,
    start_ns    INTEGER,
    duration_ns INTEGER,
    name        INTEGER,
    subsystem   INTEGER,
    category    INTEGER,
    message     INTEGER,
    end_message INTEGER,
    owner       INTEGER,
    stack       INTEGER,
    is_open     INTEGER
);

CREATE TABLE ls_log (
    id        INTEGER PRIMARY KEY,
    lane      INTEGER,
    time_ns   INTEGER,
    level     INTEGER,
    subsystem INTEGER,
    category  INTEGER,
    message   INTEGER,
    owner     INTEGER,
    stack     INTEGER
);

-- NUMERIC, so that whole values read as integers.
CREATE TABLE ls_counter (
    id      INTEGER PRIMARY KEY,
    lane    INTEGER,
    time_ns INTEGER,
    value   NUMERIC
);

-- For stack_frames, below. The innermost comes first.
CREATE TABLE ls_stack_part (is_innermost INTEGER);
INSERT INTO ls_stack_part VALUES (1), (0);

CREATE VIEW threads AS
SELECT pid, tid, name, process FROM ls_owner WHERE tid IS NOT NULL AND has_events;

CREATE VIEW processes AS
SELECT pid, max(process) AS name FROM ls_owner WHERE pid IS NOT NULL AND has_events GROUP BY pid;

CREATE VIEW samples AS
SELECT e.time_ns, o.pid, o.tid, e.cpu, state.text AS state, e.weight, e.stack AS stack_id
FROM ls_sample e
LEFT JOIN ls_owner o ON o.id = e.owner
LEFT JOIN ls_string state ON state.id = e.state;

-- The walk is a correlated subquery, so that looking up one stack does not unfold them all. The
-- innermost frame comes apart from its callers for the sake of `WHERE depth = 0`: SQLite carries
-- that constant into the condition below, and so knows before each walk that it is not needed.
CREATE VIEW stack_frames AS
SELECT s.id AS stack_id, step.key AS depth, symbol.text AS symbol, raw.text AS raw_symbol,
       i.name AS image, i.uuid AS image_uuid, f.image_offset, f.address, file.text AS file, f.line
FROM ls_stack s
CROSS JOIN ls_stack_part part
CROSS JOIN json_each(iif(part.is_innermost, (SELECT json_array(frame) FROM ls_node WHERE id = s.id), (
    WITH RECURSIVE walk (id, caller, frame) AS (
        SELECT id, caller, frame FROM ls_node WHERE id = s.id
        UNION ALL
        SELECT n.id, n.caller, n.frame FROM walk JOIN ls_node n ON n.id = walk.caller
        WHERE n.id < walk.id)
    SELECT json_group_array(frame) FROM walk))) step
CROSS JOIN ls_frame f ON f.id = step.value
LEFT JOIN ls_image i ON i.id = f.image
LEFT JOIN ls_string symbol ON symbol.id = f.symbol
LEFT JOIN ls_string raw ON raw.id = f.raw_symbol
LEFT JOIN ls_string file ON file.id = f.file
WHERE part.is_innermost = (step.key = 0);

CREATE VIEW intervals AS
SELECT e.start_ns, e.duration_ns, kind.text AS kind, name.text AS name, detail.text AS detail,
       o.pid, o.tid, e.cpu, e.stack AS stack_id, e.is_open, waker.tid AS waker_tid,
       fields.text AS fields
FROM ls_interval e
LEFT JOIN ls_lane l ON l.id = e.lane
LEFT JOIN ls_string kind ON kind.id = l.name
LEFT JOIN ls_string name ON name.id = e.name
LEFT JOIN ls_string detail ON detail.id = e.detail
LEFT JOIN ls_owner o ON o.id = e.owner
LEFT JOIN ls_owner waker ON waker.id = e.waker
LEFT JOIN ls_string fields ON fields.id = e.fields;

CREATE VIEW signposts AS
SELECT e.start_ns, e.duration_ns, name.text AS name, subsystem.text AS subsystem,
       category.text AS category, message.text AS message, end_message.text AS end_message,
       o.pid, o.tid, e.is_open, e.stack AS stack_id
FROM ls_signpost e
LEFT JOIN ls_string name ON name.id = e.name
LEFT JOIN ls_string subsystem ON subsystem.id = e.subsystem
LEFT JOIN ls_string category ON category.id = e.category
LEFT JOIN ls_string message ON message.id = e.message
LEFT JOIN ls_string end_message ON end_message.id = e.end_message
LEFT JOIN ls_owner o ON o.id = e.owner;

CREATE VIEW logs AS
SELECT e.time_ns, level.text AS level, subsystem.text AS subsystem, category.text AS category,
       message.text AS message, o.pid, o.tid, e.stack AS stack_id
FROM ls_log e
LEFT JOIN ls_string level ON level.id = e.level
LEFT JOIN ls_string subsystem ON subsystem.id = e.subsystem
LEFT JOIN ls_string category ON category.id = e.category
LEFT JOIN ls_string message ON message.id = e.message
LEFT JOIN ls_owner o ON o.id = e.owner;

CREATE VIEW counters AS
SELECT name.text AS name, e.time_ns, e.value, o.pid
FROM ls_counter e
LEFT JOIN ls_lane l ON l.id = e.lane
LEFT JOIN ls_string name ON name.id = l.name
LEFT JOIN ls_owner o ON o.id = l.owner;
