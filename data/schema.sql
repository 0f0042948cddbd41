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
    severity TEXT NOT NULL,
    is_loss  INTEGER DEFAULT 0 -- events are missing, so sums are too small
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
    traits      INTEGER DEFAULT 0 -- enum trait
);

-- How the tool that made the recording would record what it lacks.
CREATE TABLE ls_remedy (
    lack   INTEGER PRIMARY KEY, -- enum lack
    remedy TEXT
);

-- The files that were put together, and how each was placed in time.
CREATE TABLE ls_input (
    name      TEXT,
    offset_ns INTEGER,
    basis     TEXT
);

-- What samples are weighed in. A sample that carries several metrics has a row for each.
CREATE TABLE ls_metric (
    id         INTEGER PRIMARY KEY,
    name       TEXT,
    unit       TEXT,
    is_default INTEGER
);

CREATE TABLE ls_cpu (
    cpu  INTEGER PRIMARY KEY,
    kind INTEGER -- enum cpu_kind
);

CREATE TABLE ls_bookmark (
    name        TEXT PRIMARY KEY,
    start_ns    INTEGER,
    duration_ns INTEGER -- 0 for a moment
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
    high          REAL,
    metric        INTEGER
);

-- Tells which kinds a trace has, without reading every lane.
CREATE INDEX ls_lane_by_kind ON ls_lane (kind, busy, event_count) WHERE event_count;

CREATE TABLE ls_image (
    id        INTEGER PRIMARY KEY,
    name      TEXT,
    uuid      TEXT,
    is_system INTEGER
);

-- Stacks hold real functions. Those that were inlined at a frame's address are rows too, which its
-- `inlined` lists, innermost first, as in '12,11'. So names can come later, and change no stack.
-- The last three columns serve only that naming; see `struct frame` in core/write/writer.h.
CREATE TABLE ls_frame (
    id               INTEGER PRIMARY KEY,
    symbol           INTEGER,
    raw_symbol       INTEGER,
    image            INTEGER,
    image_offset     INTEGER,
    address          INTEGER,
    file             INTEGER,
    line             INTEGER,
    inlined          TEXT,
    is_inlined       INTEGER,
    pc_kind          INTEGER,
    function_address INTEGER,
    file_offset      INTEGER
);

-- Source files that the trace itself holds, by the path that its frames give.
CREATE TABLE ls_source (
    path TEXT PRIMARY KEY,
    text TEXT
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
    frame         INTEGER,
    share         REAL,
    hides_inlined INTEGER -- which of two rankings it is in; NULL for both
);

CREATE TABLE ls_sample (
    id      INTEGER PRIMARY KEY,
    time_ns INTEGER,
    owner   INTEGER,
    cpu     INTEGER,
    state   INTEGER,
    weight  INTEGER,
    stack   INTEGER,
    metric  INTEGER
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

-- How the numbers in `fields` read, where a source says.
CREATE TABLE ls_field (
    kind     INTEGER,
    name     TEXT,
    notation INTEGER, -- enum notation
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;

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
    is_open     INTEGER,
    end_owner   INTEGER -- NULL unless it ended on another thread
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

-- For the view stack_frames. The innermost comes first.
CREATE TABLE ls_stack_part (is_innermost INTEGER);
INSERT INTO ls_stack_part VALUES (1), (0);
