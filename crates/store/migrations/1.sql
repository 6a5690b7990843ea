-- Only BIGINT, DOUBLE PRECISION and TEXT, which every database has. Ids are made by the application.

-- Written once. `settings` and `content` are JSON.
CREATE TABLE studies (
    name TEXT PRIMARY KEY,
    seed BIGINT NOT NULL,
    settings TEXT NOT NULL,
    content TEXT NOT NULL,
    created_ms BIGINT NOT NULL
);

-- `schedule` is drawn once. `progress` holds consent, answers and the completion code, as JSON.
CREATE TABLE participants (
    id TEXT PRIMARY KEY,
    study TEXT NOT NULL REFERENCES studies (name),
    number BIGINT NOT NULL,
    track BIGINT NOT NULL,
    seat BIGINT NOT NULL,
    schedule TEXT NOT NULL,
    token TEXT UNIQUE,
    status TEXT NOT NULL,
    progress TEXT NOT NULL,
    -- The epoch of the session that may work.
    epoch BIGINT NOT NULL,
    UNIQUE (study, number)
);

-- One load of the editor's page. A later one has a higher epoch.
CREATE TABLE sessions (
    participant TEXT NOT NULL REFERENCES participants (id),
    id TEXT NOT NULL,
    epoch BIGINT NOT NULL,
    started_ms BIGINT NOT NULL,
    seen_ms BIGINT NOT NULL,
    ended BIGINT NOT NULL,
    next_seq BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    PRIMARY KEY (participant, id)
);

-- Only appended. `events` has one JSON object per line, the first with the number `first_seq`.
CREATE TABLE batches (
    participant TEXT NOT NULL REFERENCES participants (id),
    session TEXT NOT NULL,
    first_seq BIGINT NOT NULL,
    events TEXT NOT NULL,
    PRIMARY KEY (participant, session, first_seq)
);

-- Where to resume: the latest text of each segment, by the session's epoch and its clock `t`.
CREATE TABLE drafts (
    participant TEXT NOT NULL REFERENCES participants (id),
    assignment BIGINT NOT NULL,
    segment BIGINT NOT NULL,
    text TEXT NOT NULL,
    finished BIGINT NOT NULL,
    epoch BIGINT NOT NULL,
    t DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (participant, assignment, segment)
);

-- Hashes of the organiser's key, which never expires, and of the logins made with it.
CREATE TABLE credentials (
    hash TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    expires_ms BIGINT NOT NULL
);
