-- Stopping the recording while the history is over its limit and no dbw is connected.

-- Negative while recording is stopped: minus the oldest transaction id that was running at the stop.
-- It is a sequence because every writer sees setval at once, and no rollback takes it back. Nothing
-- draws from it, so the application's lastval() stays as it is.
create sequence if not exists dbw.dbw_stopped minvalue -9223372036854775807 start 1;

create or replace function dbw.is_stopped() returns boolean
language plpgsql volatile as $$
begin
  return coalesce(pg_sequence_last_value(to_regclass('dbw.dbw_stopped')) < 0, false);
end $$;

-- The size of the files that hold the rows.
create or replace function dbw.history_bytes() returns bigint
language plpgsql volatile as $$
begin
  return pg_total_relation_size('dbw.dbw_audit')
         + coalesce(pg_total_relation_size(to_regclass('dbw.dbw_truncated_rows')), 0);
end $$;

create or replace function dbw.history_limit() returns bigint
language plpgsql volatile as $$
begin
  return (select coalesce(max(history_limit), 1073741824) from dbw.dbw_watch);
end $$;

-- For writers: stops the recording if it is time, and returns whether it is stopped.
create or replace function dbw.stops_recording() returns boolean
language plpgsql volatile as $$
begin
  if dbw.is_stopped() then
    return true;
  elsif dbw.history_bytes() < dbw.history_limit() then
    return false;
  elsif exists (select from pg_stat_activity where datname = current_database() and application_name = 'dbw') then
    return false;
  end if;
  return setval('dbw.dbw_stopped', -pg_snapshot_xmin(pg_current_snapshot())::text::bigint) < 0;
exception when undefined_table or insufficient_privilege then
  return false; -- a damaged installation must not fail the write
end $$;

-- Fails unless the transactions that are writing now end within 0.1 s. To find that out by asking for
-- the lock would make all other writers queue behind each attempt, for as long as one stays open.
create or replace function dbw.await_writers() returns void
language plpgsql volatile as $$
declare
  still_open text[];
  process int;
begin
  for attempt in 0 .. 5 loop
    perform pg_sleep(0.02) where attempt > 0;
    select array_agg(virtualtransaction), min(pid) into still_open, process from pg_locks
    where relation = 'dbw.dbw_stopped'::regclass and granted and pid is distinct from pg_backend_pid()
      and database = (select oid from pg_database where datname = current_database())
      and (attempt = 0 or virtualtransaction = any (still_open));
    if still_open is null then
      return;
    end if;
  end loop;
  raise lock_not_available using message = format(
    'recording has stopped at historyLimit, and can go on once %s has ended',
    coalesce('the transaction of process ' || process, 'a prepared transaction'));
end $$;

-- For readers, once the backlog has its numbers: ends a stop and stores its gap, which reaches back
-- over the transactions that may have been cut short. Returns the snapshot up to which all is numbered.
--
-- Whoever has read the sequence holds a lock on it until the transaction ends. So the restart comes
-- after all writers that have left rows out, and no second reader can end the same stop.
create or replace function dbw.resume_recording() returns pg_snapshot
language plpgsql volatile as $$
declare
  oldest bigint := -pg_sequence_last_value('dbw.dbw_stopped');
  numbered bigint := (select last_no from dbw.dbw_state);
  from_no bigint := (select min(tx_first) - 1 from dbw.dbw_chunk where tx >= oldest);
  now pg_snapshot;
begin
  perform dbw.await_writers();
  set local lock_timeout = 100;
  perform dbw.run_ddl('alter sequence dbw.dbw_stopped restart');
  now := dbw.number_all();
  -- Without a key: one long transaction anywhere on the server gives several stops the same `oldest`.
  perform dbw.insert_gap(
    null, 'HISTORY_FULL', null,
    format('Recording had stopped: the history takes %s, its limit is %s, and no dbw was connected. '
           'Changes made meanwhile cannot be known. Free the space with dbw purge, or raise historyLimit.',
           pg_size_pretty(dbw.history_bytes()), pg_size_pretty(dbw.history_limit())),
    least(from_no, numbered));
  return now;
end $$;
