-- A data-only dump holds the rows of dbw's tables too. Loaded into a database that has a history of
-- its own, they would collide with its numbers, and show as its changes, marks and gaps.

-- False while a dump is being loaded beside a sentinel that dbw has written here. Every script of
-- pg_dump starts with these two settings. A loaded sentinel is the first command of its transaction,
-- or part of the loading one. So a dump still goes into tables that are new or were emptied.
create or replace function dbw.takes_rows() returns boolean
language plpgsql volatile as $$
begin
  if current_setting('search_path') = '' and current_setting('check_function_bodies') = 'off' then
    if exists (select from dbw.dbw_audit where tx = 0 and cmin::text <> '0' and age(xmin) > 0) then
      raise check_violation using message = 'schema dbw has a history of its own, and takes no rows from a dump',
                                  hint = 'Leave it out, with -N dbw for pg_dump or pg_restore.';
    end if;
  end if;
  return true;
end $$;

-- A constraint holds under --disable-triggers too. As it is NOT VALID, a full restore adds it after
-- the data. The tables that writers use get none, since each write would pay for it.
do $$
declare
  rel regclass;
begin
  for rel in
    select oid from pg_class c
    where relnamespace = 'dbw'::regnamespace
      and relname in ('dbw_chunk', 'dbw_gap', 'dbw_lapse', 'dbw_mark', 'dbw_mark_sequences', 'dbw_watch', 'dbw_watched',
                      'dbw_trigger', 'dbw_definition', 'dbw_schema_change', 'dbw_undo', 'dbw_rewind', 'dbw_checkpoint',
                      'dbw_continuation', 'dbw_earlier_tx', 'dbw_mask')
      and not exists (select from pg_constraint where conrelid = c.oid and conname = 'own_rows')
  loop
    execute format('alter table %s add constraint own_rows check (dbw.takes_rows()) not valid', rel);
  end loop;
end $$;

-- Deletes the records that a dump has brought, which its sentinel gives away. They were written with
-- that sentinel or, by a dump of INSERT commands, after it and each as a transaction's first command.
-- A captured record is never that: the application's statement comes before it.
create or replace function dbw.delete_loaded_rows(state dbw.dbw_state) returns void
language plpgsql volatile as $$
declare
  loads xid[] := array(select xmin from dbw.dbw_audit where tx = 0 order by age(xmin) desc offset 1);
begin
  if loads = '{}' or state.origin is distinct from dbw.origin() then
    return;
  end if;
  delete from dbw.dbw_audit
  where tx & 4294967295 <> xmin::text::bigint -- else it is the record of a row that the dump has loaded
    and (xmin = any (loads) or (age(xmin) between 0 and age(loads[1]) and cmin::text = '0' and xmax = '0'));
  -- Format 1 had no constraint to keep these out.
  delete from dbw.dbw_chunk where last_no > state.last_no;
end $$;
