-- Writes a record, unless layout is null. Pasted into its callers, since a call would add a tenth
  -- to the cost of a row.
  --
  -- The facts that a statement's records share go on its first one only. A transaction-local setting
  -- remembers the last record's statement and tag, and is rolled back together with the record.
  if layout is not null
     and current_setting('dbw.statement', true) is distinct from
         set_config('dbw.statement', concat(statement_timestamp(), current_setting('dbw.tag', true)), true) then
    insert into dbw.dbw_audit
    values (dbw.server(), int8in(xid8out(pg_current_xact_id())), pg_current_wal_insert_lsn(), clock_timestamp(),
            op, layout, ${images},
            array[session_user::text, current_setting('application_name'), dbw.client(), dbw.session(),
                  current_setting('dbw.tag', true)],
            coalesce(current_query()::varchar(10001), ''));
  elsif layout is not null then
    insert into dbw.dbw_audit
    values (dbw.server(), int8in(xid8out(pg_current_xact_id())), pg_current_wal_insert_lsn(), clock_timestamp(),
            op, layout, ${images});
  end if;
