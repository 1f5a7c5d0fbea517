-- Format version 1. docs/study-format.md describes it; only the views are a public interface.

CREATE TABLE project (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL UNIQUE,
    description TEXT
);

CREATE TABLE revision (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    name       TEXT NOT NULL,
    time       INTEGER,
    subject    TEXT,
    built      INTEGER NOT NULL,
    baseline   INTEGER,
    log        TEXT,
    main_lines INTEGER,
    test_lines INTEGER,
    UNIQUE (project_id, position)
);

CREATE TABLE changed_file (
    revision_id   INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    path          TEXT NOT NULL,
    status        TEXT NOT NULL,
    is_build_file INTEGER NOT NULL,
    lines_added   INTEGER,
    lines_removed INTEGER,
    patch         TEXT
);

CREATE TABLE suite (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
    name       TEXT NOT NULL,
    kind       TEXT NOT NULL,
    provenance TEXT NOT NULL,
    UNIQUE (project_id, name)
);

CREATE TABLE test (
    id       INTEGER PRIMARY KEY,
    suite_id INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    name     TEXT NOT NULL
);

-- Content, each distinct value stored once.

CREATE TABLE unit (id INTEGER PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE placement (id INTEGER PRIMARY KEY, source TEXT, is_test INTEGER NOT NULL, lines BLOB NOT NULL);
CREATE TABLE body (digest INTEGER PRIMARY KEY, packed BLOB NOT NULL);
CREATE TABLE trace (id INTEGER PRIMARY KEY, observations BLOB NOT NULL);

CREATE TABLE dependency (
    id    INTEGER PRIMARY KEY,
    kind  TEXT NOT NULL,
    scope TEXT NOT NULL,
    name  TEXT NOT NULL
);

CREATE TABLE observation (
    id            INTEGER PRIMARY KEY,
    dependency_id INTEGER NOT NULL REFERENCES dependency,
    cause         TEXT NOT NULL,
    edges         BLOB NOT NULL
);

-- Events: each holds from its revision until the next event for the same thing.

CREATE TABLE unit_event (
    revision_id  INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    name         TEXT NOT NULL,
    unit_id      INTEGER REFERENCES unit, -- NULL: the unit is gone
    placement_id INTEGER REFERENCES placement
);

CREATE TABLE test_event (
    revision_id   INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    test_id       INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    outcome       TEXT, -- NULL: the test is gone
    duration_ms   INTEGER,
    cases         INTEGER,
    cases_failed  INTEGER,
    cases_skipped INTEGER,
    message       TEXT,
    trace_id      INTEGER REFERENCES trace
);

CREATE TABLE compile_event (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    test_id     INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    error       TEXT, -- NULL: it compiles again
    message     TEXT
);

CREATE TABLE state_event (
    revision_id   INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id      INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    dependency_id INTEGER NOT NULL REFERENCES dependency,
    observed      INTEGER NOT NULL, -- 0: no current trace observes it any more
    digest        INTEGER,          -- NULL: it does not exist
    label         TEXT
);

-- A suite is recorded at the revisions that have rows here. Their values are derived from the above
-- when they are written, for readers other than rtscope.

CREATE TABLE selection (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    technique   TEXT NOT NULL,
    available   TEXT, -- test ids as JSON: [[first, last], ...]
    selected    TEXT,
    PRIMARY KEY (revision_id, suite_id, technique)
) WITHOUT ROWID;

CREATE VIEW revisions AS
SELECT p.name AS project, r.position, r.name AS commit_id,
       datetime(r.time, 'unixepoch') AS time, r.subject, r.built, r.baseline
FROM revision r JOIN project p ON p.id = r.project_id;

CREATE VIEW tests AS
SELECT p.name AS project, s.name AS suite, t.name AS test,
       t.id NOT IN (SELECT test_id FROM compile_event) AS kept
FROM test t JOIN suite s ON s.id = t.suite_id JOIN project p ON p.id = s.project_id;

CREATE VIEW runs AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite, t.name AS test,
       e.outcome, e.duration_ms, e.cases, e.cases_failed, e.cases_skipped
FROM test_event e
JOIN revision r ON r.id = e.revision_id JOIN project p ON p.id = r.project_id
JOIN test t ON t.id = e.test_id JOIN suite s ON s.id = t.suite_id
WHERE e.outcome IS NOT NULL;

CREATE VIEW counts AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite, x.technique, r.built,
       CASE WHEN r.built THEN (
           SELECT count(*) FROM json_each(x.available) span JOIN test t
           ON t.id BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')
           WHERE t.id NOT IN (SELECT test_id FROM compile_event)) END AS available,
       CASE WHEN r.built THEN (
           SELECT count(*) FROM json_each(x.selected) span JOIN test t
           ON t.id BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')
           WHERE t.id NOT IN (SELECT test_id FROM compile_event)) END AS selected
FROM selection x
JOIN revision r ON r.id = x.revision_id JOIN project p ON p.id = r.project_id
JOIN suite s ON s.id = x.suite_id;

CREATE VIEW selections AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite, x.technique,
       t.name AS test
FROM selection x
JOIN revision r ON r.id = x.revision_id JOIN project p ON p.id = r.project_id
JOIN suite s ON s.id = x.suite_id
JOIN json_each(x.selected) span
JOIN test t ON t.id BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')
WHERE t.id NOT IN (SELECT test_id FROM compile_event);

CREATE VIEW suites AS
SELECT p.name AS project, s.name AS suite, s.kind, s.provenance
FROM suite s JOIN project p ON p.id = s.project_id;
