-- Whether a question's rubric starts from full points or from 0. The latest row counts.
CREATE TABLE IF NOT EXISTS rubric_starts (
    version INTEGER PRIMARY KEY,
    question TEXT NOT NULL,
    from_full INTEGER NOT NULL,
    change INTEGER NOT NULL REFERENCES changes
);
