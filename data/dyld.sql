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
