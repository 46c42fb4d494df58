-- Comes before each of queries.sql and invalid.sql.
WITH t AS (
SELECT 1 AS id, 'a' AS k, 10 AS n, 1.5 AS x, NUMERIC '0.1' AS d, TRUE AS ok UNION ALL
SELECT 2, 'b', NULL, CAST('nan' AS FLOAT64), 0.25, FALSE UNION ALL
SELECT 3, 'a', -5, NULL, NULL, NULL UNION ALL
SELECT 4, NULL, 10, CAST('-inf' AS FLOAT64), 7, TRUE UNION ALL
SELECT 5, 'a', 10, 2, 0.1, TRUE),
u AS (SELECT 1 AS id, 'one' AS name UNION ALL SELECT 3, 'three' UNION ALL SELECT 9, 'nine'
UNION ALL SELECT NULL, 'none')
