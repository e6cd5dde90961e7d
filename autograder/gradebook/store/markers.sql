-- The TAs. `link` is a digest of the token in their address, and NULL once it is withdrawn.
CREATE TABLE IF NOT EXISTS markers (name TEXT PRIMARY KEY, link TEXT);

-- Who has been asked to mark which question.
CREATE TABLE IF NOT EXISTS shares (
    question TEXT NOT NULL,
    marker TEXT NOT NULL,
    PRIMARY KEY (question, marker)
);
