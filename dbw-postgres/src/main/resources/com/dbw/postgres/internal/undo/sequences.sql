DECLARE wanted record; present record; BEGIN
  FOR wanted IN SELECT seqrelid::regclass AS id, seqincrement::numeric AS step, v.*
    FROM (VALUES ${sequences}) v (name, value, is_called, may_go_back), pg_sequence WHERE seqrelid = to_regclass(v.name)
  LOOP FOR is_locked IN 0 .. 1 LOOP
    EXECUTE format('SELECT last_value AS value, is_called FROM %s', wanted.id) INTO present;
    EXIT WHEN (present.value, present.is_called) = (wanted.value, wanted.is_called) OR NOT wanted.may_go_back
      AND (present.value::numeric - wanted.value) / wanted.step + present.is_called::int >= wanted.is_called::int;
    IF is_locked = 0 THEN -- This locks it and gives it a new file, so that a rollback takes setval back too.
      EXECUTE format('ALTER SEQUENCE %s INCREMENT BY %s', wanted.id, wanted.step);
    ELSE
      IF wanted.may_go_back THEN PERFORM dbw.store_rewind(wanted.id); END IF;
      PERFORM setval(wanted.id, wanted.value, wanted.is_called);
    END IF;
  END LOOP; END LOOP;
END;
