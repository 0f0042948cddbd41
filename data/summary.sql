-- The index by lane and time. core/index/ defines the blobs.

CREATE TABLE ls_chunk (
    id     INTEGER PRIMARY KEY,
    lane   INTEGER NOT NULL,
    track  INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    marks  BLOB NOT NULL
);
CREATE INDEX ls_chunk_by_time ON ls_chunk (lane, track, end_ns);

CREATE TABLE ls_page (
    lane    INTEGER NOT NULL,
    track   INTEGER NOT NULL,
    shift   INTEGER NOT NULL,
    page    INTEGER NOT NULL,
    buckets BLOB NOT NULL
);
CREATE UNIQUE INDEX ls_page_by_time ON ls_page (lane, track, shift, page);
