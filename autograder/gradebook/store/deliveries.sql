-- What was sent to an LMS or by mail. Rows are only ever added.

CREATE TABLE IF NOT EXISTS deliveries (
    id INTEGER PRIMARY KEY,
    destination TEXT NOT NULL,
    recipient TEXT NOT NULL,  -- an LMS's id for the student, or an email address
    part TEXT NOT NULL,       -- grade or feedback
    content TEXT NOT NULL,    -- the grade, or a digest of the feedback
    state TEXT NOT NULL,      -- sending, sent or not sent
    time TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS deliveries_by_recipient ON deliveries (recipient);
