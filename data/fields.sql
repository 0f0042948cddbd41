-- How the numbers in `intervals.fields` read. It is made only where a source says.
CREATE TABLE IF NOT EXISTS ls_field (
    kind INTEGER NOT NULL,
    name TEXT NOT NULL,
    notation INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) WITHOUT ROWID;
