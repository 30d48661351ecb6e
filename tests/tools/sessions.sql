-- The DuckDB baseline for ingest: parse a planted_site.py log, cut it into sessions and count each
-- day's distinct page sequences. It stores nothing and builds no tree, so it does less than an import.
-- It is a baseline for speed, not an oracle: its rules are simpler than cleopatra's.
--   LOG=site.log duckdb -f sessions.sql
-- To read another format, first create the view `hit`.
CREATE VIEW IF NOT EXISTS hit AS
  SELECT hash(client, agent) AS visitor, strptime(stamp, '[%d/%b/%Y:%H:%M:%S') AS t,
         split_part(split_part(request, ' ', 2), '?', 1) AS page, status, agent
  FROM read_csv(getenv('LOG'), delim = ' ', quote = '"', escape = '\', header = false, auto_detect = false,
    columns = {client: 'TEXT', ident: 'TEXT', login: 'TEXT', stamp: 'TEXT', zone: 'TEXT', request: 'TEXT',
               status: 'INT', bytes: 'TEXT', referrer: 'TEXT', agent: 'TEXT'});

WITH page_view AS (
  SELECT visitor, t, t::DATE AS day, page FROM hit
  WHERE status < 400 AND NOT starts_with(page, '/static/') AND NOT contains(agent, 'compatible;')
), marked AS (
  SELECT *, coalesce(t - lag(t) OVER (PARTITION BY day, visitor ORDER BY t) > INTERVAL 30 MINUTE, true)::INT AS opens
  FROM page_view
), numbered AS (
  SELECT *, sum(opens) OVER (PARTITION BY day, visitor ORDER BY t) AS visit FROM marked
), visit AS (
  SELECT day, list(page ORDER BY t) AS pages FROM numbered GROUP BY day, visitor, visit
)
SELECT count(*) AS sequences, sum(n) AS sessions FROM (SELECT day, pages, count(*) AS n FROM visit GROUP BY ALL);
