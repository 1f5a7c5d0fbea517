-- Not timed: one number for each test, dependency and path, and every table sorted and narrow.
-- Techniques are bits. A row holds from `first` to the position before `until`.

CREATE MACRO id(suite, own) AS (suite * 10000000 + own)::INTEGER;
CREATE TABLE suite AS FROM 'suite.csv';
CREATE TABLE run AS SELECT suite::UTINYINT AS suite, id(suite, test) AS test, first::SMALLINT AS first,
    until::SMALLINT AS until, duration_ms::INTEGER AS duration_ms FROM 'run.csv' ORDER BY ALL;
CREATE TABLE observation AS SELECT id(suite, path) AS path, id(suite, test) AS test,
    first::SMALLINT AS first, until::SMALLINT AS until FROM 'observation.csv' ORDER BY ALL;
CREATE TABLE path AS SELECT id(suite, dependency) AS dependency, id(suite, path) AS path,
    min(first)::SMALLINT AS first, max(until)::SMALLINT AS until FROM 'observation.csv' GROUP BY ALL ORDER BY ALL;
CREATE TABLE dependency AS SELECT id(suite, dependency) AS dependency, suite::UTINYINT AS suite,
    kind::ENUM('unit', 'test-code', 'library', 'setting') AS kind, id(suite, owner::INTEGER) AS owner
    FROM 'dependency.csv' ORDER BY ALL;
CREATE TABLE crossed AS SELECT id(suite, dependency) AS dependency, edge::SMALLINT AS edge,
    id(suite, path) AS path FROM 'crossed.csv' ORDER BY ALL;
CREATE TABLE entry AS SELECT id(suite, dependency) AS dependency, edge::SMALLINT AS edge
    FROM 'entry.csv' ORDER BY ALL;
CREATE TABLE change AS SELECT DISTINCT id(suite, dependency) AS dependency, edge::SMALLINT AS edge,
    position::SMALLINT AS position,
    (MAP {'file': 1, 'method': 2, 'block': 4, 'edge': 8})[technique]::UTINYINT AS technique
    FROM 'change.csv' ORDER BY ALL;

-- Rows that follow one another are joined into one.
CREATE TABLE uses AS SELECT dependency, test, min(o.first) AS first, max(o.until) AS until
    FROM observation o JOIN path USING (path) GROUP BY ALL ORDER BY ALL;
CREATE TABLE crosses AS SELECT dependency, edge, test, min(first) AS first, max(until) AS until FROM (
    SELECT *, first - sum(until - first) OVER earlier + (until - first) AS stretch
    FROM observation JOIN crossed USING (path)
    WINDOW earlier AS (PARTITION BY dependency, edge, test ORDER BY first)
) GROUP BY dependency, edge, test, stretch ORDER BY ALL;
