-- Allocations. As in schema.sql, the ls_* tables are private.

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

CREATE VIEW allocations AS
SELECT e.start_ns, e.end_ns, e.address, e.size,
       CASE e.kind WHEN 0 THEN 'heap' WHEN 1 THEN 'vm' ELSE 'other-vm' END AS kind,
       category.text AS category, e.stack AS stack_id
FROM ls_allocation e
LEFT JOIN ls_string category ON category.id = e.category;

CREATE TABLE allocation_stats (
    category         TEXT,
    kind             TEXT,
    persistent_bytes INTEGER,
    persistent_count INTEGER,
    total_bytes      INTEGER,
    total_count      INTEGER
);
