-- What format version 4 changes: runs and traces are stored by revision and suite.
-- A list of tests is JSON. Each element is an id, or [first, last] for an unbroken range of them.

DROP VIEW runs;
DROP VIEW counts;
DROP VIEW selections;
DROP VIEW audits;
DROP VIEW misses;
DROP TABLE test_event;
DROP TABLE state_event;

-- The runs that ended alike. `trace`, `observation` and `dependency` now serve `audit_run` only.

CREATE TABLE run_group (
    revision_id   INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id      INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    outcome       TEXT, -- NULL: the tests are gone
    duration_ms   INTEGER,
    cases         INTEGER,
    cases_failed  INTEGER,
    cases_skipped INTEGER,
    message       TEXT,
    is_traced     INTEGER NOT NULL,
    tests         TEXT NOT NULL
);

CREATE INDEX run_group_by_suite ON run_group (suite_id);

-- How those runs changed the traces, and how the things outside the program changed.

CREATE TABLE batch (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    packed      BLOB NOT NULL,
    UNIQUE (suite_id, revision_id)
);

-- With a rowid, as a search among long keys would read each whole. Rows that are not reported are
-- derived when they are written, for readers other than rtscope.

DROP TABLE selection;

CREATE TABLE selection (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    technique   TEXT NOT NULL,
    is_reported INTEGER NOT NULL,
    tool_ms     INTEGER,
    available   TEXT, -- it may take in tests that are not kept, to have fewer ranges
    selected    TEXT, -- NULL: unknown
    UNIQUE (suite_id, revision_id, technique)
);

CREATE INDEX reported_by_suite ON selection (suite_id) WHERE is_reported;

CREATE TABLE retry (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    test_id     INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    test_case   TEXT NOT NULL,
    runs        INTEGER NOT NULL,
    failures    INTEGER NOT NULL,
    PRIMARY KEY (revision_id, test_id, test_case)
) WITHOUT ROWID;

CREATE VIEW retries AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite, t.name AS test,
       x.test_case, x.runs, x.failures
FROM retry x
JOIN revision r ON r.id = x.revision_id JOIN project p ON p.id = r.project_id
JOIN test t ON t.id = x.test_id JOIN suite s ON s.id = t.suite_id;

CREATE VIEW runs AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite, t.name AS test,
       nullif(g.outcome, 'unknown') AS outcome, g.duration_ms, g.cases, g.cases_failed, g.cases_skipped
FROM run_group g
JOIN revision r ON r.id = g.revision_id JOIN project p ON p.id = r.project_id
JOIN suite s ON s.id = g.suite_id
JOIN json_each(g.tests) span
JOIN test t ON t.id BETWEEN ifnull(span.atom, span.value ->> 0) AND ifnull(span.atom, span.value ->> 1)
WHERE g.outcome != 'unknown' OR g.outcome IS NOT NULL AND g.duration_ms IS NOT NULL;

CREATE VIEW counts AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite, x.technique, r.built,
       CASE WHEN x.available IS NOT NULL THEN (
           SELECT count(*) FROM json_each(x.available) span JOIN test t
           ON t.id BETWEEN ifnull(span.atom, span.value ->> 0) AND ifnull(span.atom, span.value ->> 1)
           WHERE t.id NOT IN (SELECT test_id FROM compile_event)) END AS available,
       CASE WHEN x.selected IS NOT NULL THEN (
           SELECT count(*) FROM json_each(x.selected) span JOIN test t
           ON t.id BETWEEN ifnull(span.atom, span.value ->> 0) AND ifnull(span.atom, span.value ->> 1)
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
JOIN test t ON t.id BETWEEN ifnull(span.atom, span.value ->> 0) AND ifnull(span.atom, span.value ->> 1)
WHERE t.id NOT IN (SELECT test_id FROM compile_event);

CREATE VIEW audits AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite,
       (SELECT count(*) FROM json_each(a.affected) span JOIN test t
        ON t.id BETWEEN ifnull(span.atom, span.value ->> 0) AND ifnull(span.atom, span.value ->> 1)
        WHERE t.id NOT IN (SELECT test_id FROM compile_event)) AS affected
FROM audit a
JOIN revision r ON r.id = a.revision_id JOIN project p ON p.id = r.project_id
JOIN suite s ON s.id = a.suite_id;

CREATE VIEW misses AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite, x.technique,
       t.name AS test, i.ruling AS verdict
FROM audit a
JOIN revision r ON r.id = a.revision_id JOIN project p ON p.id = r.project_id
JOIN suite s ON s.id = a.suite_id
JOIN selection x ON x.revision_id = r.id AND x.suite_id = s.id
JOIN json_each(a.affected) span
JOIN test t ON t.id BETWEEN ifnull(span.atom, span.value ->> 0) AND ifnull(span.atom, span.value ->> 1)
LEFT JOIN inquest i ON i.revision_id = r.id AND i.test_id = t.id
WHERE x.selected IS NOT NULL AND t.id NOT IN (SELECT test_id FROM compile_event) AND NOT EXISTS (
    SELECT 1 FROM json_each(x.selected) chosen
    WHERE t.id BETWEEN ifnull(chosen.atom, chosen.value ->> 0) AND ifnull(chosen.atom, chosen.value ->> 1));
