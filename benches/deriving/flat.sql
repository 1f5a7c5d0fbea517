-- A row for each class that a test uses and each edge that it crosses, for as long as it does.

CREATE TEMP VIEW selected AS
SELECT test, position, bit_or(technique) AS techniques FROM (
    SELECT u.test, c.position, c.technique
    FROM change c JOIN uses u ON u.dependency = c.dependency AND u.first < c.position AND c.position <= u.until
    WHERE c.technique = 1
    UNION ALL
    SELECT x.test, c.position, c.technique
    FROM (SELECT dependency, edge, position, bit_or(technique) AS technique FROM change GROUP BY ALL) c
    JOIN crosses x ON x.dependency = c.dependency AND x.edge = c.edge
                  AND x.first < c.position AND c.position <= x.until
) GROUP BY ALL;

CREATE TEMP TABLE tally AS
WITH entered AS (
    SELECT test, count(*) AS methods FROM crosses JOIN entry USING (dependency, edge)
    WHERE until = (SELECT max(commits) FROM suite) GROUP BY ALL
), used AS (
    SELECT d.suite, u.test,
           count(*) FILTER (d.kind IN ('unit', 'test-code')) AS classes,
           count(*) FILTER (d.kind = 'test-code') AS own,
           bit_xor(hash(u.dependency)) FILTER (d.owner IS DISTINCT FROM u.test) AS cluster
    FROM uses u JOIN dependency d USING (dependency) WHERE u.until = (SELECT max(commits) FROM suite) GROUP BY ALL
)
SELECT suite, test, classes, own + coalesce(methods, 0) AS methods, cluster FROM used LEFT JOIN entered USING (test);
