hashtextextended(concat_ws('|',
      (SELECT string_agg(concat_ws(':', attname, typname, atttypmod, attgenerated, attidentity), ',' ORDER BY attnum)
       FROM pg_attribute JOIN pg_type y ON y.oid = atttypid WHERE attrelid = rel AND attnum > 0),
      (SELECT string_agg(concat_ws(':', conname, confupdtype, confdeltype), ',' ORDER BY conname, confupdtype, confdeltype)
       FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND rel IN (conrelid, confrelid)),
      (SELECT string_agg(concat_ws(':', tgname, tgenabled), ',' ORDER BY tgname)
       FROM pg_trigger WHERE tgrelid = rel AND NOT tgisinternal AND tgname !~ '^dbw_')), 0)
