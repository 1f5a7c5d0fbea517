-- Tests that take the same path through a class share its rows, as they do in a study.

CREATE TEMP VIEW selected AS
WITH finer AS (
    SELECT c.position, x.path, bit_or(c.technique) AS techniques
    FROM change c JOIN crossed x USING (dependency, edge) GROUP BY ALL
), hit AS (
    SELECT c.position, p.path, 1 | coalesce(f.techniques, 0) AS techniques
    FROM change c
    JOIN path p ON p.dependency = c.dependency AND p.first < c.position AND c.position <= p.until
    LEFT JOIN finer f ON f.position = c.position AND f.path = p.path
    WHERE c.technique = 1
)
SELECT o.test, h.position, bit_or(h.techniques) AS techniques
FROM observation o JOIN hit h ON h.path = o.path AND o.first < h.position AND h.position <= o.until
GROUP BY ALL;

CREATE TEMP TABLE tally AS
WITH latest AS (
    SELECT p.path, p.dependency, p.until, d.suite, d.kind, d.owner
    FROM path p JOIN dependency d USING (dependency) JOIN suite s USING (suite) WHERE p.until = s.commits
), entered AS (
    SELECT x.path, count(*) AS methods FROM crossed x JOIN entry USING (dependency, edge) GROUP BY ALL
)
SELECT l.suite, o.test,
       count(*) FILTER (l.kind IN ('unit', 'test-code')) AS classes,
       sum(if(l.kind = 'test-code', 1, coalesce(e.methods, 0))) AS methods,
       bit_xor(hash(l.dependency)) FILTER (l.owner IS DISTINCT FROM o.test) AS cluster
FROM observation o JOIN latest l USING (path, until) LEFT JOIN entered e USING (path) GROUP BY ALL;
