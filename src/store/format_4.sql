-- The schema of format version 4, by which such a study is recognised. It never changes.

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

CREATE TABLE unit_event (
    revision_id  INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    name         TEXT NOT NULL,
    unit_id      INTEGER REFERENCES unit,
    placement_id INTEGER REFERENCES placement
);

CREATE TABLE compile_event (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    test_id     INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    error       TEXT,
    message     TEXT
);

CREATE TABLE rerun (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    test_id     INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    runs        INTEGER NOT NULL,
    failures    INTEGER NOT NULL,
    PRIMARY KEY (revision_id, test_id)
) WITHOUT ROWID;

CREATE TABLE cohort (
    id          INTEGER PRIMARY KEY,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    packed      BLOB NOT NULL,
    UNIQUE (suite_id, revision_id)
);

CREATE TABLE trial (
    cohort_id     INTEGER NOT NULL REFERENCES cohort ON DELETE CASCADE,
    revision_id   INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    is_repaired   INTEGER NOT NULL,
    packed        BLOB NOT NULL,
    tests         INTEGER NOT NULL,
    broken        INTEGER NOT NULL,
    failing       INTEGER NOT NULL,
    fragility_pct REAL,
    UNIQUE (cohort_id, revision_id, is_repaired)
);

CREATE TABLE analysis_time (
    revision_id  INTEGER PRIMARY KEY REFERENCES revision ON DELETE CASCADE,
    microseconds INTEGER NOT NULL
);

CREATE TABLE audit (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    affected    TEXT NOT NULL,
    PRIMARY KEY (revision_id, suite_id)
) WITHOUT ROWID;

CREATE TABLE audit_run (
    revision_id   INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    test_id       INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    outcome       TEXT NOT NULL,
    duration_ms   INTEGER,
    cases         INTEGER,
    cases_failed  INTEGER,
    cases_skipped INTEGER,
    message       TEXT,
    trace_id      INTEGER REFERENCES trace,
    PRIMARY KEY (revision_id, test_id)
) WITHOUT ROWID;

CREATE TABLE inquest (
    revision_id     INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    test_id         INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    ruling          TEXT NOT NULL,
    runs_before     INTEGER NOT NULL,
    failures_before INTEGER NOT NULL,
    runs_after      INTEGER NOT NULL,
    failures_after  INTEGER NOT NULL,
    PRIMARY KEY (revision_id, test_id)
) WITHOUT ROWID;

CREATE TABLE run_group (
    revision_id   INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id      INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    outcome       TEXT,
    duration_ms   INTEGER,
    cases         INTEGER,
    cases_failed  INTEGER,
    cases_skipped INTEGER,
    message       TEXT,
    is_traced     INTEGER NOT NULL,
    tests         TEXT NOT NULL
);

CREATE TABLE batch (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    packed      BLOB NOT NULL,
    UNIQUE (suite_id, revision_id)
);

CREATE TABLE selection (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    technique   TEXT NOT NULL,
    is_reported INTEGER NOT NULL,
    tool_ms     INTEGER,
    available   TEXT,
    selected    TEXT,
    UNIQUE (suite_id, revision_id, technique)
);

CREATE TABLE retry (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    test_id     INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    test_case   TEXT NOT NULL,
    runs        INTEGER NOT NULL,
    failures    INTEGER NOT NULL,
    PRIMARY KEY (revision_id, test_id, test_case)
) WITHOUT ROWID;

CREATE INDEX run_group_by_suite ON run_group (suite_id);

CREATE INDEX reported_by_suite ON selection (suite_id) WHERE is_reported;

CREATE VIEW revisions AS
SELECT p.name AS project, r.position, r.name AS commit_id,
       datetime(r.time, 'unixepoch') AS time, r.subject, r.built, r.baseline
FROM revision r JOIN project p ON p.id = r.project_id;

CREATE VIEW tests AS
SELECT p.name AS project, s.name AS suite, t.name AS test,
       t.id NOT IN (SELECT test_id FROM compile_event) AS kept
FROM test t JOIN suite s ON s.id = t.suite_id JOIN project p ON p.id = s.project_id;

CREATE VIEW suites AS
SELECT p.name AS project, s.name AS suite, s.kind, s.provenance
FROM suite s JOIN project p ON p.id = s.project_id;

CREATE VIEW reruns AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite, t.name AS test,
       x.runs, x.failures
FROM rerun x
JOIN revision r ON r.id = x.revision_id JOIN project p ON p.id = r.project_id
JOIN test t ON t.id = x.test_id JOIN suite s ON s.id = t.suite_id;

CREATE VIEW fragility AS
SELECT p.name AS project, s.name AS suite, j.name AS source_version, k.name AS target_version,
       x.is_repaired AS repaired, x.fragility_pct, x.tests, x.broken, x.failing
FROM trial x
JOIN cohort c ON c.id = x.cohort_id JOIN suite s ON s.id = c.suite_id
JOIN revision j ON j.id = c.revision_id JOIN revision k ON k.id = x.revision_id
JOIN project p ON p.id = s.project_id;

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
