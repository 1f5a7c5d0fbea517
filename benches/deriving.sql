-- The selection, dependency and cluster measures, from the tables that deriving.py lays out.
-- Techniques are bits: file 1, method 2, block 4, edge 8.

CREATE TEMP TABLE counts AS
WITH finer AS (
    SELECT c.position, x.path, bit_or(c.technique) AS techniques
    FROM change c JOIN crossed x USING (dependency, edge) GROUP BY ALL
), hit AS (
    SELECT c.position, p.path, 1 | coalesce(f.techniques, 0) AS techniques
    FROM change c
    JOIN path p ON p.dependency = c.dependency AND p.first < c.position AND c.position <= p.until
    LEFT JOIN finer f ON f.position = c.position AND f.path = p.path
    WHERE c.technique = 1
), selected AS (
    SELECT o.test, h.position, bit_or(h.techniques) AS techniques
    FROM observation o JOIN hit h ON h.path = o.path AND o.first < h.position AND h.position <= o.until
    GROUP BY ALL
), by_set AS (
    SELECT r.suite, s.position, s.techniques, count(*) AS tests, sum(r.duration_ms) AS ms
    FROM selected s JOIN run r ON r.test = s.test AND r.first = s.position GROUP BY ALL
), spans AS (
    SELECT suite, first, until, count(*) AS tests, sum(duration_ms) AS ms FROM run GROUP BY ALL
), turnover AS (
    SELECT suite, first AS position, tests, ms FROM spans
    UNION ALL SELECT suite, until, -tests, -ms FROM spans
    UNION ALL SELECT suite, unnest(range(commits)), 0, 0 FROM suite
), available AS (
    SELECT suite, position, sum(sum(tests)) OVER so_far AS tests, sum(sum(ms)) OVER so_far AS ms
    FROM turnover GROUP BY suite, position WINDOW so_far AS (PARTITION BY suite ORDER BY position)
)
SELECT a.suite, a.position, t.technique, a.tests AS available, a.ms AS available_ms,
       if(a.position = 0, a.tests, coalesce(sum(b.tests), 0)) AS selected, coalesce(sum(b.ms), 0) AS ms
FROM available a
CROSS JOIN (VALUES (1, 'file'), (2, 'method'), (4, 'block'), (8, 'edge')) t (bit, technique)
LEFT JOIN by_set b ON b.suite = a.suite AND b.position = a.position AND b.techniques & t.bit > 0
WHERE a.tests > 0 GROUP BY a.suite, a.position, t.technique, a.tests, a.ms;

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

WITH of_series AS (
    SELECT suite, technique,
           avg(100 * selected / available) FILTER (selected > 0) AS selection_ratio_pct,
           100 * sum(selected) FILTER (position > 0) / sum(available) FILTER (position > 0) AS pooled_ratio_pct,
           100 * sum(ms) / sum(available_ms) FILTER (position > 0) AS time_share_pct,
           avg(if(selected = 0, 100, 0)) AS no_selection_pct,
           sum(selected) FILTER (position > 0)::DOUBLE AS selections
    FROM counts GROUP BY ALL
), of_dependencies AS (
    SELECT suite, technique, max(n)::DOUBLE AS dependencies_max, avg(n) AS dependencies_mean,
           stddev_samp(n) AS dependencies_sd
    FROM (SELECT suite, 'file' AS technique, classes AS n FROM tally
          UNION ALL SELECT suite, 'method', methods FROM tally) GROUP BY ALL
), figure AS (
    FROM (UNPIVOT of_series ON COLUMNS(* EXCLUDE (suite, technique)))
    UNION ALL FROM (UNPIVOT of_dependencies ON COLUMNS(* EXCLUDE (suite, technique)))
    UNION ALL SELECT suite, 'file', 'cluster_ratio', count(DISTINCT cluster) / count(*) FROM tally GROUP BY ALL
    UNION ALL SELECT suite, 'file', 'libraries', count(*) FILTER (kind = 'library')
              FROM dependency WHERE dependency IN (SELECT dependency FROM path) GROUP BY ALL
)
SELECT s.project, s.name, f.technique, f.name, f.value FROM figure f JOIN suite s USING (suite);
