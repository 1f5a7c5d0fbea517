-- What format version 3 adds: audits, and the time of analyses.

CREATE TABLE analysis_time (
    revision_id  INTEGER PRIMARY KEY REFERENCES revision ON DELETE CASCADE,
    microseconds INTEGER NOT NULL
);

CREATE TABLE audit (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    affected    TEXT NOT NULL, -- derived, for readers other than rtscope: ids as in `selection`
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

CREATE VIEW audits AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite,
       (SELECT count(*) FROM json_each(a.affected) span JOIN test t
        ON t.id BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')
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
JOIN test t ON t.id BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')
LEFT JOIN inquest i ON i.revision_id = r.id AND i.test_id = t.id
WHERE t.id NOT IN (SELECT test_id FROM compile_event) AND NOT EXISTS (
    SELECT 1 FROM json_each(x.selected) chosen
    WHERE t.id BETWEEN json_extract(chosen.value, '$[0]') AND json_extract(chosen.value, '$[1]'));
