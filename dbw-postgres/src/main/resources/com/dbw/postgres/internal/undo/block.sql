DO $dbw$ #variable_conflict use_variable
DECLARE step text; exact boolean; r record; BEGIN
${steps}
EXCEPTION
  WHEN no_data_found THEN RAISE '%: the row has changed since, or is gone. See its history with -t and --row.', step;
  WHEN data_exception THEN RAISE '%: the table''s shape has changed, and no longer takes these values.', step;
  WHEN OTHERS THEN RAISE '%: %.', step, ${words} USING ERRCODE = SQLSTATE;
END $dbw$;
