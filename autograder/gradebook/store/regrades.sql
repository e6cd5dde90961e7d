-- Rows are only ever added. The latest reply to a request counts.

CREATE TABLE IF NOT EXISTS regrade_requests (
    id TEXT PRIMARY KEY,
    student TEXT NOT NULL,
    question TEXT NOT NULL,
    text TEXT NOT NULL,
    time TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS regrade_requests_by_student ON regrade_requests (student);

CREATE TABLE IF NOT EXISTS regrade_replies (
    version INTEGER PRIMARY KEY,
    request TEXT NOT NULL REFERENCES regrade_requests,
    text TEXT NOT NULL,
    change INTEGER NOT NULL REFERENCES changes
);
