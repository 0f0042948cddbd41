-- From format 1 to format 2. Adding a column rewrites no row. The views are made afterwards.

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

CREATE TABLE ls_remedy (
    lack   INTEGER PRIMARY KEY, -- enum lack
    remedy TEXT
);

CREATE TABLE ls_input (
    name      TEXT,
    offset_ns INTEGER,
    basis     TEXT
);

CREATE TABLE ls_bookmark (
    name        TEXT PRIMARY KEY,
    start_ns    INTEGER,
    duration_ns INTEGER -- 0 for a moment
);

CREATE TABLE ls_source (
    path TEXT PRIMARY KEY,
    text TEXT
);

CREATE TABLE ls_field (
    kind     INTEGER,
    name     TEXT,
    notation INTEGER, -- enum notation
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;

ALTER TABLE ls_trace ADD COLUMN traits INTEGER DEFAULT 0;
ALTER TABLE ls_sample ADD COLUMN metric INTEGER DEFAULT 1;
ALTER TABLE ls_lane ADD COLUMN metric INTEGER DEFAULT 1;
CREATE INDEX ls_lane_by_kind ON ls_lane (kind, busy, event_count) WHERE event_count;
INSERT INTO ls_metric
SELECT 1, iif(unit = 'ns', 'time', unit), unit, 1
FROM (SELECT CASE weight_unit WHEN 1 THEN 'ns' WHEN 2 THEN 'bytes' WHEN 4 THEN 'cycles'
                              WHEN 5 THEN 'events' WHEN 6 THEN 'samples' ELSE 'count' END AS unit
      FROM ls_trace LIMIT 1)
WHERE EXISTS (SELECT 1 FROM ls_sample);

INSERT INTO ls_cpu (cpu)
SELECT cpu FROM ls_sample WHERE cpu NOTNULL UNION SELECT cpu FROM ls_interval WHERE cpu NOTNULL;

ALTER TABLE ls_hot_function ADD COLUMN hides_inlined INTEGER;
ALTER TABLE ls_frame ADD COLUMN inlined TEXT;
ALTER TABLE ls_frame ADD COLUMN is_inlined INTEGER DEFAULT 0;
ALTER TABLE ls_frame ADD COLUMN pc_kind INTEGER DEFAULT 0;
ALTER TABLE ls_frame ADD COLUMN function_address INTEGER;
ALTER TABLE ls_frame ADD COLUMN file_offset INTEGER;
ALTER TABLE ls_signpost ADD COLUMN end_owner INTEGER;

DROP VIEW samples;
DROP VIEW stack_frames;

-- An index holds no data, and one of the user's would keep a new view from its name.
DROP INDEX IF EXISTS bookmarks;
DROP INDEX IF EXISTS cpus;
DROP INDEX IF EXISTS inputs;
DROP INDEX IF EXISTS metrics;
DROP INDEX IF EXISTS sample_weights;

-- Format 1 told of losses only by these names.
ALTER TABLE warnings ADD COLUMN is_loss INTEGER DEFAULT 0;
WITH loss (pattern) AS (VALUES
    ('*-cut*'), ('*-lost*'), ('json-*'), ('stream-*'), ('input-*'), ('row-*'), ('*line-unreadable'),
    ('line-too-long'), ('export-empty'), ('unknown-reference'), ('wrong-cell-count'),
    ('file-unreadable'), ('file-not-fetched'), ('store-*'), ('archive-damaged'), ('bucket-damaged'),
    ('descriptor-damaged'), ('uniquing-damaged'), ('samples-unreadable'), ('allocations-unreadable'),
    ('allocation-link-damaged'), ('kdebug-unreadable'), ('kdebug-chunk-unread'),
    ('kdebug-impossible-tick'), ('impossible-allocation'), ('impossible-time'), ('impossible-weight'),
    ('weight-too-large'), ('value-missing'), ('chrome-profile-unbegun'), ('calls-missing'),
    ('kdebug-out-of-order'), ('leaks-unread'), ('vm-snapshots-unread'), ('bucket-unknown'),
    ('run-file-missing'), ('series-damaged'), ('process-without-pid'), ('measurement-without-time'),
    ('instrument-unknown:XRSamplerRun'), ('instrument-unknown:XRActivityInstrumentRun'),
    ('instrument-unknown:XRVideoCardRun'), ('instrument-unknown:XRStreamedPowerRun'))
UPDATE warnings SET is_loss = 1
WHERE severity = 'warning' AND EXISTS (SELECT 1 FROM loss WHERE name GLOB pattern);
