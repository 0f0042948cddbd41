-- The public tables that are views. The copies in a database are for other programs: lanescope runs
-- these. A name that a user's table took before it was ours stays the user's.

CREATE VIEW IF NOT EXISTS threads AS
SELECT pid, tid, name, process FROM ls_owner WHERE tid IS NOT NULL AND has_events;

CREATE VIEW IF NOT EXISTS processes AS
SELECT pid, max(process) AS name FROM ls_owner WHERE pid IS NOT NULL AND has_events GROUP BY pid;

CREATE VIEW IF NOT EXISTS samples AS
SELECT e.time_ns, o.pid, o.tid, e.cpu, state.text AS state, e.weight, e.stack AS stack_id
FROM ls_sample e
LEFT JOIN ls_owner o ON o.id = e.owner
LEFT JOIN ls_string state ON state.id = e.state
WHERE e.metric = (SELECT id FROM ls_metric WHERE is_default);

CREATE VIEW IF NOT EXISTS metrics AS
SELECT name, unit, is_default FROM ls_metric;

CREATE VIEW IF NOT EXISTS sample_weights AS
SELECT m.name AS metric, e.time_ns, o.pid, o.tid, e.cpu, state.text AS state, e.weight,
       e.stack AS stack_id
FROM ls_sample e
LEFT JOIN ls_metric m ON m.id = e.metric
LEFT JOIN ls_owner o ON o.id = e.owner
LEFT JOIN ls_string state ON state.id = e.state;

CREATE VIEW IF NOT EXISTS cpus AS
SELECT cpu, CASE kind WHEN 1 THEN 'performance' WHEN 2 THEN 'efficiency' END AS kind FROM ls_cpu;

CREATE VIEW IF NOT EXISTS bookmarks AS
SELECT name, start_ns, duration_ns FROM ls_bookmark;

CREATE VIEW IF NOT EXISTS inputs AS
SELECT name, offset_ns, basis FROM ls_input;

-- The walk is a correlated subquery, so that looking up one stack does not unfold them all. The
-- innermost frame comes apart from its callers for the sake of `WHERE depth = 0`: SQLite carries
-- that constant into the condition below, and so knows before each walk that it is not needed.
CREATE VIEW IF NOT EXISTS stack_frames AS
SELECT s.id AS stack_id, step.key AS depth, symbol.text AS symbol, raw.text AS raw_symbol,
       i.name AS image, i.uuid AS image_uuid, f.image_offset, f.address, file.text AS file, f.line,
       f.is_inlined
FROM ls_stack s
CROSS JOIN ls_stack_part part
CROSS JOIN json_each(iif(part.is_innermost, (
    SELECT json_array(coalesce(CAST(host.inlined AS INTEGER), host.id))
    FROM ls_node n JOIN ls_frame host ON host.id = n.frame WHERE n.id = s.id), (
    WITH RECURSIVE walk (id, caller, frame) AS (
        SELECT id, caller, frame FROM ls_node WHERE id = s.id
        UNION ALL
        SELECT n.id, n.caller, n.frame FROM walk JOIN ls_node n ON n.id = walk.caller
        WHERE n.id < walk.id)
    SELECT '[' || group_concat(coalesce(host.inlined || ',', '') || host.id) || ']'
    FROM walk CROSS JOIN ls_frame host ON host.id = walk.frame))) step
CROSS JOIN ls_frame f ON f.id = step.value
LEFT JOIN ls_image i ON i.id = f.image
LEFT JOIN ls_string symbol ON symbol.id = f.symbol
LEFT JOIN ls_string raw ON raw.id = f.raw_symbol
LEFT JOIN ls_string file ON file.id = f.file
WHERE part.is_innermost = (step.key = 0);

CREATE VIEW IF NOT EXISTS intervals AS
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

CREATE VIEW IF NOT EXISTS signposts AS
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

CREATE VIEW IF NOT EXISTS logs AS
SELECT e.time_ns, level.text AS level, subsystem.text AS subsystem, category.text AS category,
       message.text AS message, o.pid, o.tid, e.stack AS stack_id
FROM ls_log e
LEFT JOIN ls_string level ON level.id = e.level
LEFT JOIN ls_string subsystem ON subsystem.id = e.subsystem
LEFT JOIN ls_string category ON category.id = e.category
LEFT JOIN ls_string message ON message.id = e.message
LEFT JOIN ls_owner o ON o.id = e.owner;

CREATE VIEW IF NOT EXISTS counters AS
SELECT name.text AS name, e.time_ns, e.value, o.pid
FROM ls_counter e
LEFT JOIN ls_lane l ON l.id = e.lane
LEFT JOIN ls_string name ON name.id = l.name
LEFT JOIN ls_owner o ON o.id = l.owner;

CREATE VIEW IF NOT EXISTS allocations AS
SELECT e.start_ns, e.end_ns, e.address, e.size,
       CASE e.kind WHEN 0 THEN 'heap' WHEN 1 THEN 'vm' ELSE 'other-vm' END AS kind,
       category.text AS category, e.stack AS stack_id
FROM ls_allocation e
LEFT JOIN ls_string category ON category.id = e.category;

-- Where dyld's time went, for each image of each process. An initializer's time includes whatever
-- it loads in turn.
CREATE VIEW IF NOT EXISTS dyld_images AS
SELECT pid, detail AS image,
       min(start_ns) AS start_ns,
       coalesce(sum(duration_ns), 0) AS total_ns,
       sum(iif(name = 'map image', duration_ns, 0)) AS map_ns,
       sum(iif(name = 'apply fixups', duration_ns, 0)) AS fixup_ns,
       sum(iif(name = 'objc init', duration_ns, 0)) AS objc_ns,
       sum(iif(name = 'static initializer', duration_ns, 0)) AS initializer_ns,
       sum(name = 'static initializer') AS initializers,
       sum(iif(name = 'add-image callback', duration_ns, 0)) AS callback_ns
FROM intervals
WHERE kind = 'dyld' AND detail IS NOT NULL AND NOT is_open
  AND name IN ('image mapped', 'map image', 'apply fixups', 'objc init', 'static initializer',
               'add-image callback')
GROUP BY pid, detail
ORDER BY total_ns DESC, start_ns;
