-- The schema of a study, format version 5. docs/study-format.md describes it for users.
-- Only the views are a public interface. Positions count from 1.
--
-- To add a column: declare it here, name it in the table's INSERT and in its `scan`, and say in
-- format_4.rs what it holds for an older study. The checksums then cover it by themselves.
-- After a release, any change but of a comment or of white space needs a new format version.
--
-- A "list of tests" is JSON. Each element is an id, or [first, last] for an unbroken range of ids.
-- A "derived" value is there for the views only. rtscope works it out anew when it reads a study.

-- CHECKSUMS

-- A row for each of the other tables. checksums.rs says how it is computed.
CREATE TABLE rtscope_checksum (
    table_name TEXT PRIMARY KEY,
    row_count  INTEGER NOT NULL,
    hash_sum   INTEGER NOT NULL
) WITHOUT ROWID;

-- HISTORY

CREATE TABLE project (
    id              INTEGER PRIMARY KEY,
    name            TEXT NOT NULL UNIQUE,
    description     TEXT,
    is_for_teaching INTEGER NOT NULL, -- such a project is in no average
    kind            TEXT NOT NULL,    -- commits, variants or releases
    language        TEXT NOT NULL,    -- JSON: its name, and how its units and tests are named
    settings        TEXT,             -- JSON: a hash of each setting that it was collected with
    shard           TEXT,             -- JSON: which part of a longer history it is
    variants_digest TEXT              -- a hash of the list of tests and of the variants' folders
);

-- A commit, a release or a version of a C program.
CREATE TABLE revision (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    name       TEXT NOT NULL, -- the commit id, or the version's name
    time       INTEGER,       -- seconds since 1970
    subject    TEXT,
    built      INTEGER NOT NULL,
    baseline   INTEGER,       -- the position of the revision that it is compared with
    log        TEXT,          -- why it did not build
    main_lines INTEGER,
    test_lines INTEGER,
    UNIQUE (project_id, position)
);

-- How long a revision's build took.
CREATE TABLE build_time (
    revision_id  INTEGER PRIMARY KEY REFERENCES revision ON DELETE CASCADE,
    milliseconds INTEGER NOT NULL
);

-- How long it took to read a revision's program and to compare it with the baseline's.
CREATE TABLE analysis_time (
    revision_id  INTEGER PRIMARY KEY REFERENCES revision ON DELETE CASCADE,
    microseconds INTEGER NOT NULL
);

-- A file that differs from the baseline.
CREATE TABLE changed_file (
    id            INTEGER PRIMARY KEY, -- gives the order of a revision's files
    revision_id   INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    path          TEXT NOT NULL,
    status        TEXT NOT NULL,
    is_build_file INTEGER NOT NULL,
    lines_added   INTEGER,
    lines_removed INTEGER,
    patch         TEXT
);

CREATE TABLE suite (
    id            INTEGER PRIMARY KEY,
    project_id    INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
    name          TEXT NOT NULL,
    kind          TEXT NOT NULL,    -- where its tests come from
    provenance    TEXT NOT NULL,    -- derived: all that is known of it, as a JSON object of strings
    recorded      INTEGER NOT NULL, -- how many revisions it covers, from the first
    imported_from TEXT,
    granularity   TEXT,             -- NULL: what its tests use is unknown
    techniques    TEXT,             -- those that follow from its records; NULL: all that can
    generation    TEXT NOT NULL,    -- JSON: how it was generated
    notes         TEXT NOT NULL,    -- a JSON object of strings, for people
    UNIQUE (project_id, name)
);

CREATE TABLE test (
    id       INTEGER PRIMARY KEY,
    suite_id INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    name     TEXT NOT NULL
);

-- PROGRAMS
-- Each distinct value is stored once. The blobs are the types of study/program/, in postcard.

-- A class, a module or a C file, with its members.
CREATE TABLE unit (id INTEGER PRIMARY KEY, packed BLOB NOT NULL);

-- A member's control-flow graph.
CREATE TABLE body (digest INTEGER PRIMARY KEY, packed BLOB NOT NULL);

-- Where a unit's members lie in its source file.
CREATE TABLE placement (id INTEGER PRIMARY KEY, source TEXT, is_test INTEGER NOT NULL, lines BLOB NOT NULL);

-- What a unit is, from this revision until the next event of the same name.
CREATE TABLE unit_event (
    revision_id  INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    name         TEXT NOT NULL,
    unit_id      INTEGER REFERENCES unit, -- NULL: the unit is gone
    placement_id INTEGER REFERENCES placement
);

-- RUNS

-- The runs of a suite at a revision that ended alike. `tests` is a list of tests.
CREATE TABLE run_group (
    revision_id   INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id      INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    outcome       TEXT, -- NULL: the tests are gone
    duration_ms   INTEGER,
    cases         INTEGER,
    cases_failed  INTEGER,
    cases_skipped INTEGER,
    message       TEXT,
    is_traced     INTEGER NOT NULL, -- 2: the tests did not run, and their traces were only renumbered
    tests         TEXT NOT NULL
);

CREATE INDEX run_group_by_suite ON run_group (suite_id);

-- How those runs changed the traces, and how the things outside the program changed.
-- trace_delta.rs says how it is packed.
CREATE TABLE batch (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    packed      BLOB NOT NULL,
    UNIQUE (suite_id, revision_id)
);

-- A test stops compiling, fails to compile in another way, or compiles again.
CREATE TABLE compile_event (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    test_id     INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    error       TEXT, -- NULL: it compiles again
    message     TEXT
);

-- A test that was run again and again at one revision, to see whether it is flaky.
CREATE TABLE rerun (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    test_id     INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    runs        INTEGER NOT NULL,
    failures    INTEGER NOT NULL,
    PRIMARY KEY (revision_id, test_id)
) WITHOUT ROWID;

-- A case that an imported report shows to have been run again after it had failed.
CREATE TABLE retry (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    test_id     INTEGER NOT NULL REFERENCES test ON DELETE CASCADE,
    test_case   TEXT NOT NULL,
    runs        INTEGER NOT NULL,
    failures    INTEGER NOT NULL,
    PRIMARY KEY (revision_id, test_id, test_case)
) WITHOUT ROWID;

-- The calls by which the tests that ran at a revision reached its changes. Without a row they are
-- unknown. call_paths.rs says how they are packed.
CREATE TABLE call_paths (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    packed      BLOB NOT NULL -- empty: no test reached a change
);

-- How the references between classes, and from a suite's tests to classes, changed at a revision.
-- For a suite without any row they are unknown. references.rs says how they are packed.
CREATE TABLE class_references (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    packed      BLOB NOT NULL
);

-- SELECTIONS

-- `available` and `selected` are lists of tests. A row is derived, unless an import has reported it.
-- The table has a rowid, as a search among long keys would read each of them whole.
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

-- Derived: how many tests each technique selects of the suite at each revision, under the default
-- options. It is missing while a collection goes on. summary.rs says how it is packed.
CREATE TABLE suite_summary (
    suite_id INTEGER PRIMARY KEY REFERENCES suite ON DELETE CASCADE,
    rtscope  TEXT NOT NULL, -- the version that counted, as another may count otherwise
    packed   BLOB NOT NULL
);

-- AUDITS

-- A revision at which the tests that were not selected ran too.
CREATE TABLE audit (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    affected    TEXT NOT NULL, -- a derived list of tests
    PRIMARY KEY (revision_id, suite_id)
) WITHOUT ROWID;

-- A run of an audit that differs from the test's record.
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

-- The reruns of a suspected miss at both revisions, and what they showed.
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

-- A revision at which the project's own test command ran too.
CREATE TABLE own_run (
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    tests       INTEGER,       -- NULL: the command reported none
    differences TEXT NOT NULL, -- JSON: its cases, by the name of each test whose record differs
    PRIMARY KEY (revision_id, suite_id)
) WITHOUT ROWID;

-- The trace of an audit run, as the ids of its observations.
CREATE TABLE trace (id INTEGER PRIMARY KEY, observations BLOB NOT NULL);

-- One dependency in a trace, with a bit for each of its edges.
CREATE TABLE observation (
    id            INTEGER PRIMARY KEY,
    dependency_id INTEGER NOT NULL REFERENCES dependency,
    cause         TEXT NOT NULL,
    edges         BLOB NOT NULL
);

CREATE TABLE dependency (
    id    INTEGER PRIMARY KEY,
    kind  TEXT NOT NULL,
    scope TEXT NOT NULL,
    name  TEXT NOT NULL
);

-- MUTANTS

-- The mutants that were drawn at one commit. The commit is named by its id, as a shard may lack it.
CREATE TABLE mutant_sample (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES project ON DELETE CASCADE,
    commit_id  TEXT NOT NULL,
    tool       TEXT NOT NULL,
    seed       INTEGER NOT NULL,
    population INTEGER NOT NULL, -- how many mutants the tool offered
    UNIQUE (project_id, commit_id)
);

CREATE TABLE mutant (
    sample_id   INTEGER NOT NULL REFERENCES mutant_sample ON DELETE CASCADE,
    number      INTEGER NOT NULL, -- its place in the drawing, from 1
    unit        TEXT NOT NULL,
    method      TEXT NOT NULL,
    signature   TEXT NOT NULL,
    line        INTEGER,
    instruction INTEGER NOT NULL, -- the tool's index of the instruction within the method
    operator    TEXT NOT NULL,
    description TEXT NOT NULL,
    packed      BLOB NOT NULL,    -- the members that differ from the base, with their graphs
    UNIQUE (sample_id, number)
);

-- The list of a suite's tests that no mutant is tried with, as they fail or are flaky without one.
CREATE TABLE mutant_screening (
    sample_id INTEGER NOT NULL REFERENCES mutant_sample ON DELETE CASCADE,
    suite_id  INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    left_out  TEXT NOT NULL,
    PRIMARY KEY (sample_id, suite_id)
) WITHOUT ROWID;

-- One mutant under the tests of one suite. The last three columns are lists of tests.
CREATE TABLE mutant_trial (
    sample_id  INTEGER NOT NULL REFERENCES mutant_sample ON DELETE CASCADE,
    number     INTEGER NOT NULL,
    suite_id   INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    is_audited INTEGER NOT NULL, -- the tests that do not reach it ran too
    failed     TEXT NOT NULL,
    timed_out  TEXT NOT NULL,
    not_run    TEXT NOT NULL,    -- they reach it, and were spared after another had timed out
    UNIQUE (sample_id, suite_id, number)
);

-- RELEASES
-- The blobs are the types of study/suite/release_tests.rs, in postcard.

-- The tests that were generated for a release.
CREATE TABLE cohort (
    id          INTEGER PRIMARY KEY,
    suite_id    INTEGER NOT NULL REFERENCES suite ON DELETE CASCADE,
    revision_id INTEGER NOT NULL REFERENCES revision ON DELETE CASCADE,
    packed      BLOB NOT NULL,
    UNIQUE (suite_id, revision_id)
);

-- How those tests fare at a later release. The columns after `packed` are derived.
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

-- VIEWS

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

CREATE VIEW reruns AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite, t.name AS test,
       x.runs, x.failures
FROM rerun x
JOIN revision r ON r.id = x.revision_id JOIN project p ON p.id = r.project_id
JOIN test t ON t.id = x.test_id JOIN suite s ON s.id = t.suite_id;

CREATE VIEW retries AS
SELECT p.name AS project, r.position, r.name AS commit_id, s.name AS suite, t.name AS test,
       x.test_case, x.runs, x.failures
FROM retry x
JOIN revision r ON r.id = x.revision_id JOIN project p ON p.id = r.project_id
JOIN test t ON t.id = x.test_id JOIN suite s ON s.id = t.suite_id;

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

CREATE VIEW mutants AS
SELECT p.name AS project, x.commit_id, m.number AS mutant, m.unit AS class, m.method, m.signature,
       m.line, m.operator, m.description, s.name AS suite,
       t.failed != '[]' OR t.timed_out != '[]' AS killed
FROM mutant_trial t
JOIN mutant m ON m.sample_id = t.sample_id AND m.number = t.number
JOIN mutant_sample x ON x.id = t.sample_id JOIN project p ON p.id = x.project_id
JOIN suite s ON s.id = t.suite_id;

CREATE VIEW kills AS
SELECT p.name AS project, x.commit_id, k.number AS mutant, s.name AS suite, t.name AS test, k.outcome
FROM (SELECT sample_id, number, suite_id, failed AS tests, 'failed' AS outcome FROM mutant_trial
      UNION ALL SELECT sample_id, number, suite_id, timed_out, 'timed_out' FROM mutant_trial) k
JOIN mutant_sample x ON x.id = k.sample_id JOIN project p ON p.id = x.project_id
JOIN suite s ON s.id = k.suite_id
JOIN json_each(k.tests) span
JOIN test t ON t.id BETWEEN ifnull(span.atom, span.value ->> 0) AND ifnull(span.atom, span.value ->> 1)
WHERE t.id NOT IN (SELECT test_id FROM compile_event);

CREATE VIEW fragility AS
SELECT p.name AS project, s.name AS suite, j.name AS source_version, k.name AS target_version,
       x.is_repaired AS repaired, x.fragility_pct, x.tests, x.broken, x.failing
FROM trial x
JOIN cohort c ON c.id = x.cohort_id JOIN suite s ON s.id = c.suite_id
JOIN revision j ON j.id = c.revision_id JOIN revision k ON k.id = x.revision_id
JOIN project p ON p.id = s.project_id;
