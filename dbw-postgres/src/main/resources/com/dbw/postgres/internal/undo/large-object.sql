  DECLARE
    objects CONSTANT oid[] := ARRAY(WITH ${rows} SELECT m[1]::oid
      FROM s, regexp_matches(${value}, '([0-9]+)(?![]:0-9])', 'g') m WHERE m[1] <> '0');
    gone CONSTANT oid[] := ARRAY(SELECT o.id FROM unnest(objects) o (id)
      WHERE NOT EXISTS (SELECT FROM pg_largeobject_metadata l WHERE l.oid = o.id));
    holds boolean := ${declared}; known oid[]; newest oid; written boolean;
  BEGIN
    IF gone <> '{}' AND NOT holds THEN -- A plain oid column holds large objects if one of its values is one,
      known := objects || ARRAY(SELECT m[1]::oid
        FROM ${table} t, regexp_matches(t.${column}::text, '([0-9]+)(?![]:0-9])', 'g') m WHERE m[1] <> '0' LIMIT 1000);
      holds := EXISTS (SELECT FROM pg_largeobject_metadata l WHERE l.oid = ANY (known));
      IF NOT holds AND 16384 <= ALL (known) AND NOT EXISTS (SELECT FROM (SELECT oid FROM pg_class
        UNION ALL SELECT oid FROM pg_type UNION ALL SELECT oid FROM pg_proc UNION ALL SELECT oid FROM pg_namespace
        UNION ALL SELECT oid FROM pg_roles UNION ALL SELECT oid FROM pg_database) o WHERE o.oid = ANY (known))
      THEN -- or if the server has given them all out, and to nothing else that exists.
        newest := lo_create(0); PERFORM lo_unlink(newest);
        holds := greatest(newest, (SELECT max(l.oid) FROM pg_largeobject_metadata l)) > ALL (known);
      END IF;
    END IF;
    written := EXISTS (SELECT FROM pg_largeobject_metadata l WHERE l.oid = ANY (objects) AND age(l.xmin) BETWEEN 0 AND age(${since}::xid));
    IF NOT written AND has_table_privilege('pg_largeobject', 'SELECT') THEN
      written := EXISTS (SELECT FROM pg_largeobject l WHERE l.loid = ANY (objects) AND age(l.xmin) BETWEEN 0 AND age(${since}::xid));
    END IF;
    IF written OR gone <> '{}' AND holds THEN
      RAISE SQLSTATE '55000' USING MESSAGE = format('the large object in %s %s, and dbw keeps no copy. Leave the row out, or get it from a backup',
        ${name}, CASE WHEN written THEN 'has been written to since' ELSE 'is gone' END);
    END IF;
  END;
