-- Writes a record from op, layout, image and new_image. Pasted into its two callers, since a call
  -- would add a tenth to the cost of a row.
  --
  -- The facts that a statement's records share go on its first one only. A transaction-local setting
  -- remembers that, and is rolled back together with the record.
  declare
    statement text := statement_timestamp()::text || coalesce(current_setting('dbw.tag', true), '');
    context text[];
    query text;
  begin
    if statement is distinct from current_setting('dbw.statement', true) then
      context := array[session_user::text, current_setting('application_name'), dbw.client(), dbw.session(),
                       current_setting('dbw.tag', true)];
      query := case when set_config('dbw.statement', statement, true) is not null
                    then coalesce(left(current_query(), 10001), '') end;
    end if;
    insert into dbw.dbw_audit
    values (dbw.server(), pg_current_xact_id()::text::bigint, pg_current_wal_insert_lsn(),
            clock_timestamp(), op, layout, image, new_image, context, query);
  end;
