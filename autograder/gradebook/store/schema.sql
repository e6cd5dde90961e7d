-- Format version 2. docs/grading-folder.md describes each table.

CREATE TABLE IF NOT EXISTS properties (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE IF NOT EXISTS students (
    id TEXT PRIMARY KEY,
    position INTEGER,  -- in grades.csv; NULL if the student is not in the last run
    student TEXT NOT NULL,
    questions TEXT NOT NULL,
    answers TEXT NOT NULL,
    pages TEXT NOT NULL DEFAULT ''
);
-- So that marking need not read the large columns.
CREATE INDEX IF NOT EXISTS answers_in_order ON students (position, id, answers);

CREATE TABLE IF NOT EXISTS results (student TEXT PRIMARY KEY, result TEXT NOT NULL);

-- In the next three tables rows are only ever added, and the latest for each thing counts.

CREATE TABLE IF NOT EXISTS decisions (
    version INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    student TEXT NOT NULL,
    subject TEXT NOT NULL,
    score REAL,
    comment TEXT NOT NULL,
    items TEXT NOT NULL,
    revision TEXT NOT NULL,
    out_of REAL NOT NULL,
    replaced REAL,
    change INTEGER NOT NULL REFERENCES changes
);
CREATE INDEX IF NOT EXISTS decisions_by_student ON decisions (student, subject, kind);
CREATE INDEX IF NOT EXISTS decisions_by_change ON decisions (change);

CREATE TABLE IF NOT EXISTS rubric_items (
    version INTEGER PRIMARY KEY,
    id INTEGER NOT NULL,
    question TEXT NOT NULL,
    text TEXT NOT NULL,
    points REAL NOT NULL,
    deleted INTEGER NOT NULL,
    change INTEGER NOT NULL REFERENCES changes
);

CREATE TABLE IF NOT EXISTS reviews (
    version INTEGER PRIMARY KEY,
    student TEXT NOT NULL,
    reason TEXT NOT NULL,
    revision TEXT NOT NULL,
    done INTEGER NOT NULL,
    change INTEGER NOT NULL REFERENCES changes
);

CREATE TABLE IF NOT EXISTS changes (
    id INTEGER PRIMARY KEY,
    author TEXT NOT NULL,
    time TEXT NOT NULL,
    undoes INTEGER REFERENCES changes
);

-- What each row of marks.csv and overrides.csv said when it last agreed with the store.
CREATE TABLE IF NOT EXISTS sheet_rows (
    kind TEXT NOT NULL,
    student TEXT NOT NULL,
    subject TEXT NOT NULL,
    score REAL,
    comment TEXT NOT NULL,
    PRIMARY KEY (kind, student, subject)
);

CREATE TABLE IF NOT EXISTS sheet_conflicts (
    kind TEXT NOT NULL,
    student TEXT NOT NULL,
    subject TEXT NOT NULL,
    score REAL,
    comment TEXT NOT NULL,
    PRIMARY KEY (kind, student, subject)
);
