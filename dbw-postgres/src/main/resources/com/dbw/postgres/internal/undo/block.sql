DO $dbw$ #variable_conflict use_variable
DECLARE
  steps CONSTANT jsonb := ${steps};
  made int := 0; size int := ${count}; matched int; exact boolean;
BEGIN WHILE made < ${count} LOOP BEGIN
  size := least(size, ${count} - made);
${statements}
  IF matched <> size THEN RAISE no_data_found; ELSIF NOT exact THEN RAISE data_exception; END IF;
  made := made + size;
EXCEPTION WHEN OTHERS THEN -- Try half as many, until one row is to blame.
  IF size > 1 THEN
    size := size / 2;
    IF SQLSTATE = '55P03' THEN SET LOCAL lock_timeout = '100ms'; END IF;
  ELSE RAISE '%: %.', (WITH ${rows} SELECT s.j->>0 FROM s), CASE
    WHEN SQLSTATE = 'P0002' THEN 'the row has changed since, or is gone. See its history with -t and --row'
    WHEN SQLSTATE LIKE '22%' THEN 'the table''s shape has changed, and no longer takes these values'
    ${masked}ELSE SQLERRM END USING ERRCODE = SQLSTATE;
  END IF;
END; END LOOP; END $dbw$;

