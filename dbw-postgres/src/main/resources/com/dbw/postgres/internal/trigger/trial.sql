-- Proves that the triggers can run here, before any is put on a table of the application: one that
-- fails would fail every write. It writes to a table of its own, and rolls all of that back.
--
-- Whoever writes, the capture functions run as their owner, and so does this one. Only a trigger's
-- WHEN condition runs as the writer, so what that calls must be open to every role.
create or replace function dbw.trial() returns void
language plpgsql volatile security definer set search_path = pg_catalog, pg_temp as $$
declare
  name text := 'dbw.dbw_trial_' || pg_backend_pid();
  statement text;
  began pg_lsn;
  recorded text;
  closed regprocedure;
begin
  select f into closed
  from unnest('{"dbw.capture(\"char\",anyelement,anyelement)", "dbw.capture_truncate(regclass,boolean)",
                "oideq(oid,oid)", "oidne(oid,oid)"}'::regprocedure[]) f
  where not has_function_privilege('public', f, 'execute');
  if found then
    raise sqlstate 'DBW01' using message = format(
      'other roles may not call function %1$s. Ask for: GRANT EXECUTE ON FUNCTION %1$s TO PUBLIC;', closed);
  end if;

  if dbw.is_stopped() then
    perform dbw.run_ddl('alter sequence dbw.dbw_stopped restart'); -- else nothing would be recorded
  end if;
  perform dbw.run_ddl(format('create table %1$s (id int primary key, v text) partition by list (id);
                              create table %1$s_part partition of %1$s default', name));
  for round in 1 .. 2 loop -- create, then enable
    foreach statement in array array(select ddl from dbw.repairs(name::regclass)) loop
      perform dbw.run_ddl(statement);
    end loop;
  end loop;
  began := pg_current_wal_insert_lsn(); -- an event trigger may have written to a watched table
  -- A row of 128 MiB would take too long, so the functions for large rows are called directly.
  execute format($q$insert into %1$s values (1, 'a'); update %1$s set v = 'b';
                    select dbw.large_image(t), dbw.partial_image(t) from %1$s t;
                    delete from %1$s; truncate %1$s; truncate %1$s_part$q$, name);
  -- Capture never fails a write over a table's names: it records '?' in their place.
  select string_agg(op::text, '' order by pos) into recorded from dbw.dbw_audit
  where tx = pg_current_xact_id()::text::bigint and server = dbw.server() and pos >= began and layout <> '?';
  if recorded is distinct from 'IUDTT' then
    -- Runs the same functions without their exception handlers, to get the server's own error.
    perform pg_get_object_address('trigger', dbw.names(name::regclass) || text 'dbw_truncate', '{}');
    execute format('select dbw.layout_id(dbw.describe(%L::regclass, (%s))), dbw.watched_root(%1$L::regclass)',
                   name, dbw.types_query(name::regclass, 'null::' || name));
    raise sqlstate 'DBW01' using message = 'a trial did not record all of its writes. Use --capture logical.';
  end if;
  raise sqlstate 'DBW00';
exception
  when sqlstate 'DBW00' then
    null;
  when insufficient_privilege or feature_not_supported or object_not_in_prerequisite_state or raise_exception then
    raise sqlstate 'DBW01' using message = rtrim(sqlerrm, '.') || '. ' || case
      when sqlerrm ~ 'wal_level' then
        'Set wal_level to logical: on Amazon Aurora, with the parameter rds.logical_replication = 1.'
      when sqlerrm ~ '^permission denied for function \w+$' then
        format('Ask for: GRANT EXECUTE ON FUNCTION %s TO %I;',
               (select string_agg(oid::regprocedure::text, ', ') from pg_proc
                where proname = substring(sqlerrm from '\w+$') and not has_function_privilege(oid, 'execute')),
               current_user)
      else 'Have that allowed, or use --capture logical.' end;
end $$;
