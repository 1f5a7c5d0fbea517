-- What format version 2 adds: reruns, and the tests of releases.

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

-- The columns after `packed` are derived from it, for readers other than rtscope.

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
