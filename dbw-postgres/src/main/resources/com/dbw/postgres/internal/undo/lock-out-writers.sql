-- Takes all locks within 300 ms, or gives them all up and tries again. So a writer that holds one
-- table and waits for another never waits long enough to become the victim of a deadlock.
DO $dbw$ DECLARE
  deadline CONSTANT timestamptz := clock_timestamp() + interval '10 s';
  attempt_end timestamptz; awaited text;
BEGIN LOOP BEGIN
  attempt_end := clock_timestamp() + interval '300 ms';
  FOREACH awaited IN ARRAY ARRAY[${tables}]::regclass[]::text[] LOOP
    PERFORM set_config('lock_timeout', greatest(1, extract(epoch FROM attempt_end - clock_timestamp()) * 1000)::int::text, true);
    EXECUTE format('LOCK TABLE %s IN EXCLUSIVE MODE', awaited);
  END LOOP;
  awaited := NULL;
  SET LOCAL lock_timeout = '100ms';
  ${sequences}
  EXIT;
EXCEPTION WHEN lock_not_available THEN
  IF clock_timestamp() > deadline THEN
    RAISE SQLSTATE '55006' USING MESSAGE = format('Another transaction has held %s for 10 seconds. End it, and try again',
      coalesce(awaited, 'a sequence'));
  END IF;
  PERFORM pg_sleep(0.05 + random() / 10);
  BEGIN -- Autovacuum gives way to a request that has waited a second. This one holds up no writer.
    SET LOCAL lock_timeout = '2s';
    EXECUTE coalesce('LOCK TABLE ' || awaited || ' IN SHARE UPDATE EXCLUSIVE MODE', 'SELECT');
    RAISE lock_not_available; -- to release it
  EXCEPTION WHEN lock_not_available THEN NULL;
  END;
END; END LOOP; END $dbw$;
