WITH relations AS (
  SELECT o.object_id, o.owner, o.object_name, o.last_ddl_time, o.data_object_id
  FROM all_objects o JOIN all_users u ON u.username = o.owner
  WHERE o.object_type IN ('TABLE', 'VIEW') AND o.object_name NOT LIKE 'BIN$%'
    AND NOT REGEXP_LIKE(o.object_name, '^SYS_(JOURNAL|RESERVJRNL)_[0-9]+$')
    AND o.oracle_maintained = 'N' AND o.secondary = 'N'
    AND (u.oracle_maintained = 'N' OR u.username = USER))
