-- The selection, dependency and cluster measures, from `selected` and `tally` of either layout.

CREATE TEMP TABLE counts AS
WITH by_set AS (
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
