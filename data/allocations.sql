-- Allocations. As in schema.sql, the ls_* tables are private.

-- One row, if the importer said how much detail it found.
CREATE TABLE ls_allocation_level (
    level INTEGER -- enum allocation_level
);

-- One row, if ls_allocation is not in the order of start_ns. Otherwise its ids index it by time.
CREATE TABLE ls_allocation_disorder (
    is_out_of_order INTEGER
);

CREATE TABLE ls_allocation (
    id       INTEGER PRIMARY KEY,
    start_ns INTEGER,
    end_ns   INTEGER,
    address  INTEGER,
    size     INTEGER,
    kind     INTEGER, -- enum allocation_kind
    category INTEGER,
    stack    INTEGER
);

-- What changed in one category during one step of time. Rows are in time order.
CREATE TABLE ls_allocation_bucket (
    id          INTEGER PRIMARY KEY,
    start_ns    INTEGER,
    end_ns      INTEGER,
    kind        INTEGER,
    category    INTEGER,
    net_bytes   INTEGER,
    net_count   INTEGER,
    total_bytes INTEGER,
    total_count INTEGER
);

CREATE TABLE allocation_stats (
    category         TEXT,
    kind             TEXT,
    persistent_bytes INTEGER,
    persistent_count INTEGER,
    total_bytes      INTEGER,
    total_count      INTEGER
);

-- Each runs from the mark before it, or from the start, to its own mark.
CREATE TABLE generations (
    name     TEXT,
    start_ns INTEGER,
    end_ns   INTEGER
);
