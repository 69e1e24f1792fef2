hashtextextended(concat(
    ARRAY(SELECT (attname, typname, atttypmod, attgenerated, attidentity) FROM pg_attribute, pg_type y
          WHERE attrelid = rel AND attnum > 0 AND y.oid = atttypid ORDER BY attnum),
    ARRAY(SELECT (conname, confupdtype, confdeltype, convalidated) FROM pg_constraint
          WHERE contype = 'f' AND conparentid = 0 AND rel IN (conrelid, confrelid) ORDER BY 1),
    ARRAY(SELECT (tgname, tgenabled) FROM pg_trigger
          WHERE tgrelid = rel AND NOT tgisinternal AND tgname !~ '^dbw_' ORDER BY 1)), 0)
