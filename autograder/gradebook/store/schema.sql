-- Format version 3, together with the other .sql files here.
-- A column called `student`, `question` or `subject` follows when one is renamed.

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

-- Work that staff had scored when a resubmission replaced it.
CREATE TABLE IF NOT EXISTS replaced_work (
    student TEXT NOT NULL,
    revision TEXT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (student, revision)
);

-- In a table with a `change` column rows are only ever added, and the latest for each thing counts.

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
    change INTEGER NOT NULL REFERENCES changes,
    excused INTEGER NOT NULL DEFAULT 0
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

-- How staff settled a doubt. An empty choice leaves it open.
CREATE TABLE IF NOT EXISTS rulings (
    version INTEGER PRIMARY KEY,
    student TEXT NOT NULL,
    doubt TEXT NOT NULL,  -- a digest of the doubt and of the work that it is about
    choice TEXT NOT NULL,
    days_late INTEGER,
    reason TEXT NOT NULL,  -- what the doubt said
    change INTEGER NOT NULL REFERENCES changes
);
CREATE INDEX IF NOT EXISTS rulings_by_student ON rulings (student);

-- What a group of equal answers earns, as a share of a check's points. NULL withdraws it.
CREATE TABLE IF NOT EXISTS group_decisions (
    version INTEGER PRIMARY KEY,
    question TEXT NOT NULL,
    answers TEXT NOT NULL,  -- the group
    credit REAL,
    comment TEXT NOT NULL,
    change INTEGER NOT NULL REFERENCES changes
);

-- Ticks on notes, which hold no grade.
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

-- Each version of marks.csv and overrides.csv that was written. Its heading carries the stamp.
CREATE TABLE IF NOT EXISTS sheet_versions (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    stamp TEXT NOT NULL
);

-- What a row said from one version on. A score is a number, 'EX' or NULL.
CREATE TABLE IF NOT EXISTS written_rows (
    since INTEGER NOT NULL REFERENCES sheet_versions,
    kind TEXT NOT NULL,
    student TEXT NOT NULL,  -- empty in a row that only gives a subject's `out_of`
    subject TEXT NOT NULL,  -- empty in a row that only gives the `revision` of a student's work
    score REAL,
    comment TEXT NOT NULL,
    decision INTEGER NOT NULL,
    revision TEXT NOT NULL,
    out_of REAL
);

-- Every edit that has been read from a version of a sheet, so that none is taken twice.
CREATE TABLE IF NOT EXISTS read_rows (
    file TEXT NOT NULL,
    stamp TEXT NOT NULL,
    student TEXT NOT NULL,
    subject TEXT NOT NULL,
    score REAL,
    comment TEXT NOT NULL,
    confirmed INTEGER NOT NULL,
    in_file INTEGER NOT NULL  -- until we write that file again, which a workbook never is
);
CREATE INDEX IF NOT EXISTS read_rows_by_stamp ON read_rows (stamp, student);

-- Edits in a sheet that were not taken, because the score had changed since. A ruling ends one.
CREATE TABLE IF NOT EXISTS clashes (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    student TEXT NOT NULL,
    subject TEXT NOT NULL,
    score REAL,
    comment TEXT NOT NULL,
    file TEXT NOT NULL,
    revision TEXT NOT NULL,
    out_of REAL NOT NULL
);
CREATE INDEX IF NOT EXISTS clashes_by_student ON clashes (student);

-- Doubts about files outside the store, as last found. An empty student stands for everyone.
CREATE TABLE IF NOT EXISTS found_doubts (
    source TEXT NOT NULL,
    student TEXT NOT NULL,
    doubt TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS found_doubts_by_student ON found_doubts (student);
