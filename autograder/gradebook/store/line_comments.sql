-- The latest row for a line counts, and an empty text removes the comment.
CREATE TABLE IF NOT EXISTS line_comments (
    version INTEGER PRIMARY KEY,
    student TEXT NOT NULL,
    label TEXT NOT NULL,
    line INTEGER NOT NULL,
    code TEXT NOT NULL,
    text TEXT NOT NULL,
    change INTEGER NOT NULL REFERENCES changes
);
