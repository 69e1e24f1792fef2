-- Waits until the WAL is flushed beyond a position, and returns how far, with the bytes that follow the position.
-- The waiting is done here, so that a commit reaches dbw with no further round trip.
with recursive asked (known, pause, most_tries, file, byte, most_bytes) as materialized (
  select ?::bigint, ?::float8, ?::int, ?::text, ?::bigint, ?::bigint),
tries (n, flushed) as (
  select 0, known from asked
  union all
  -- CASE makes the sleep come first.
  select n + 1, case when pg_sleep(pause) is not null then (pg_current_wal_flush_lsn() - '0/0')::bigint end
  from tries, asked where flushed = known and n < most_tries)
select flushed,
  case when flushed > known then pg_read_binary_file(file, byte, least(flushed - known, most_bytes), true) end
from (select flushed from tries order by n desc limit 1) last, asked
