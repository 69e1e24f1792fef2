-- Putting triggers on tables and taking them off: one table per transaction, so that dbw never
-- holds one table while it waits for another.

-- A table and its partitions. pg_partition_tree would wait behind a migration's locks.
-- In FROM it is inlined. In a select list, it is planned anew in each transaction.
create or replace function dbw.members(rel oid) returns setof oid
language sql stable as $$
  with recursive member (oid) as (
    select rel
    union all
    select i.inhrelid from member m, pg_inherits i, pg_class c
    where i.inhparent = m.oid and c.oid = i.inhrelid and c.relispartition and c.relkind <> 'f')
  select oid from member
$$;

-- DDL fires the application's event triggers, which may name their tables without a schema. So it
-- runs under the session's own search path. The statement must name everything in full.
create or replace function dbw.run_ddl(statement text) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
begin
  set local search_path to default;
  execute statement;
end $$;

-- Writers queue behind a lock request, so all the waiting together stays under 100 ms.
create or replace function dbw.lock(rels oid[], mode text) returns void
language plpgsql volatile as $$
declare
  deadline timestamptz := clock_timestamp() + interval '100 ms';
  rel oid;
begin
  foreach rel in array rels loop
    perform set_config('lock_timeout',
                       greatest(1, extract(epoch from deadline - clock_timestamp()) * 1000)::int::text, true);
    execute format('lock table only %s in %s mode', rel::regclass, mode);
  end loop;
  set local lock_timeout = 50;
  set local synchronous_commit = off; -- the locks would be held while the commit is flushed
end $$;

-- The statements that a table still needs. Row triggers are copied to partitions, so their names
-- carry the OID: ATTACH PARTITION fails if both tables have a trigger of one name.
-- That copying locks all partitions at once, but triggers put on one partition after another would
-- miss the first rows of each new partition.
create or replace function dbw.repairs(rel oid) returns table (target oid, ddl text, loses_rows boolean)
language plpgsql stable set search_path = pg_catalog, pg_temp
${index plans}
as $$
begin
  return query
  select m, format('create trigger %I %s on %s for each %s when (%s) execute function dbw.fire()',
                   w.name, w.event, m::regclass, w.level, w.condition), m = rel and w.type <> 34
  from dbw.members(rel) m, lateral (values
    ('dbw_insert_' || m, 'after insert', 'row', 5, $c$dbw.capture('I', new.*)$c$),
    ('dbw_delete_' || m, 'after delete', 'row', 9, $c$dbw.capture('D', old.*)$c$),
    -- A row that moves to another partition is a delete and an insert. PostgreSQL 15 and later
    -- also fire an update for it on the root, where the row has no table of its own.
    ('dbw_update_' || m, 'after update', 'row', 17,
     case (select relkind from pg_class where oid = m)
       when 'p' then $c$case when old.tableoid = new.tableoid and new.tableoid <> 0::oid
                             then dbw.capture('U', old.*, new.*) end$c$
       else $c$dbw.capture('U', old.*, new.*)$c$ end),
    (case m when rel then 'dbw_truncate' else 'dbw_truncate_partition' end, 'after truncate', 'statement', 32,
     format('dbw.capture_truncate(%L, %L)', m::regclass, m <> rel)),
    -- Format 1 had no such trigger. Without it no change is lost, but a TRUNCATE cannot be undone.
    (case m when rel then 'dbw_before_truncate' else 'dbw_before_truncate_partition' end, 'before truncate', 'statement', 34,
     format('dbw.capture_before_truncate(%L)', m::regclass))
  ) w (name, event, level, type, condition)
  where (m = rel or w.level = 'statement')
    and not exists (select from pg_trigger t
                    where t.tgrelid = m and t.tgfoid = 'dbw.fire'::regproc and t.tgparentid = 0
                      and t.tgtype = w.type and (w.level = 'row' or t.tgname = w.name)
                    offset 0) -- one probe per table: as a join, it reads every trigger each time
  union all
  -- ALWAYS, because fixture loaders set session_replication_role to switch triggers off.
  select m, format('alter table %s %s', m::regclass, t.actions), true
  from dbw.members(rel) m, lateral (
    select string_agg(format('enable always trigger %I', tgname), ', ') from pg_trigger
    where tgrelid = m and tgfoid = 'dbw.fire'::regproc and tgenabled <> 'A') t (actions)
  where t.actions is not null;
end $$;

-- Whether its triggers work now. They may have been off meanwhile: see dbw.altered.
create or replace function dbw.is_captured(rel oid) returns boolean
language plpgsql stable as $$
begin
  return count(*) filter (where tgtype <> 34) >= 4 and bool_and(tgenabled = 'A')
     and (not exists (select from pg_inherits where inhparent = rel) -- a partition's can be off alone
          or not exists (select from dbw.repairs(rel) where loses_rows))
  from pg_trigger where tgrelid = rel and tgfoid = 'dbw.fire'::regproc;
end $$;

create or replace function dbw.trigger_gap_message(subject oid, outcome text) returns text
language sql stable as $$
  select format('The triggers on %s were missing, or have been disabled. %sChanges made without them cannot be known.',
                array_to_string(dbw.names(subject), '.'), outcome)
$$;

-- Stores the gap of a table whose triggers have been off. Call it when no writer is without them any
-- more: the gap reaches from the last verified operation to the last one that has committed.
create or replace function dbw.store_trigger_gap(subject oid, from_no bigint, outcome text) returns void
language plpgsql volatile as $$
begin
  perform dbw.number_all();
  perform dbw.insert_gap(null, 'TRIGGERS_OFF', dbw.names(subject), dbw.trigger_gap_message(subject, outcome), from_no);
end $$;

create or replace function dbw.attach(by_watch text, subject oid, ids text[], names text[]) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
declare
  targets oid[];
  lossy boolean;
  was_watched boolean;
  is_new boolean;
  gap_from bigint;
  statement text;
  described text[];
begin
  perform dbw.take_turn(subject::text);
  select array_agg(target), coalesce(bool_or(loses_rows), false) or exists (select from dbw.altered(array[subject]))
  into targets, lossy from dbw.repairs(subject);
  was_watched := exists (select from dbw.dbw_watched where rel = subject)
                 or exists (select from pg_trigger where tgrelid = subject and tgname = 'dbw_truncate');
  is_new := not was_watched and dbw.is_new(subject, by_watch);
  if lossy and was_watched then
    gap_from := dbw.last_verified(subject); -- this numbers the backlog, so do it before the lock
  end if;
  -- In a schema that is closed to this role, a table's type cannot be named. Its writers describe it.
  if (select has_schema_privilege(relnamespace, 'usage') from pg_class where oid = subject) is not false then
    execute dbw.types_query(subject, (select 'null::' || reltype::regtype from pg_class where oid = subject))
      into described;
    described := dbw.describe(subject, described);
    perform dbw.facts(described::text);
    -- The rows of a detached partition have shown under this name, and masks must go on knowing that.
    perform dbw.facts((part || described[2:4] || null::text || described[6:])::text)
    from dbw.dbw_watched, unnest(part_ids) part
    where (rel, watch) = (subject, by_watch) and part <> all (ids) and dbw.names(part::oid) is not null;
  else
    described := dbw.describe(subject, '{}');
  end if;
  -- A partition that is back can be lost again.
  update dbw.dbw_gap set key = null where key = any (array(select subject || '/' || unnest(ids)));
  -- In a restored database, only the name finds a table's entries.
  insert into dbw.dbw_watched
  select by_watch, subject, described[2], described[3], ids, names, since
  from (select 1, since from dbw.dbw_watched where rel = subject
        union all
        select 2, since from dbw.dbw_watched where (schema_name, table_name) = (described[2], described[3])
        union all
        select 3, clock_timestamp() order by 1, 2 limit 1) w
  on conflict (rel, watch) do update
  set (schema_name, table_name, part_ids, part_names) = (described[2], described[3], ids, names);
  if targets is not null then -- last, to hold the table for the shortest time
    perform dbw.lock(case when subject = any (targets) then array(select * from dbw.members(subject)) else targets end,
                     'share row exclusive');
    if not lossy and exists (select from dbw.altered(array[subject])) then -- while dbw waited for the lock
      lossy := true;
      gap_from := dbw.last_verified(subject);
    end if;
    for round in 1 .. 2 loop -- create, then enable
      foreach statement in array array(select ddl from dbw.repairs(subject)) loop
        perform dbw.run_ddl(statement);
      end loop;
    end loop;
    if is_new then
      perform dbw.store_found_rows(subject);
    end if;
  end if;
  delete from dbw.dbw_trigger
  where rel = subject and (lossy or server <> dbw.server() or member not in (select * from dbw.members(subject)));
  perform dbw.record_triggers(subject);
  if gap_from is not null then
    perform dbw.store_trigger_gap(subject, gap_from, 'They are back now. ');
  end if;
  if lossy then
    update dbw.dbw_watched set since = clock_timestamp(), verified_no = null where rel = subject;
    update dbw.dbw_lapse set (schema_name, table_name) = (described[2], described[3])
    where resumed is null and rel = subject;
    update dbw.dbw_lapse set resumed = clock_timestamp()
    where resumed is null and (schema_name, table_name) = (described[2], described[3]);
  end if;
end $$;

create or replace function dbw.drop_triggers(rel oid) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
declare
  statement text;
  before oid[] := array(select t from dbw.members(rel) m, lateral (
                          select oid from pg_trigger where tgrelid = m offset 0) t (t));
  statements text[] := array(
    select format('drop trigger if exists %I on %s', t.tgname, m::regclass)
    from dbw.members(rel) m, lateral (
      select tgname from pg_trigger
      where tgrelid = m and tgfoid = 'dbw.fire'::regproc and tgparentid = 0 offset 0) t
    where case when t.tgname ~ 'truncate_partition' then dbw.watched_root(rel) is null else m = rel end);
begin
  if statements <> '{}' then
    perform dbw.lock(array(select * from dbw.members(rel)), 'access exclusive');
    foreach statement in array statements loop
      perform dbw.run_ddl(statement);
    end loop;
    -- A partition that was watched by itself has its triggers in the record of its root too.
    delete from dbw.dbw_trigger r
    where r.rel = pg_partition_root(drop_triggers.rel) and r.trigger = any (before)
      and not exists (select from pg_trigger where oid = r.trigger);
  end if;
end $$;

-- Takes a table off a watch's list, and returns whether that removed its triggers. Names count too,
-- since OIDs change in a restore.
create or replace function dbw.release(by_watch text, subject oid) returns boolean
language plpgsql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
declare
  name text[] := dbw.names(subject);
  began timestamptz;
  gap_from bigint;
begin
  perform dbw.take_turn(subject::text);
  if name is not null and exists (select from dbw.altered(array[subject])) and not ${subject is filled by copy} then
    gap_from := dbw.last_verified(subject);
  end if;
  delete from dbw.dbw_watched where (rel, watch) = (subject, by_watch) returning since into began;
  if exists (select from dbw.dbw_watched where rel = subject)
     or exists (select from dbw.dbw_watched
                where watch <> by_watch and (schema_name, table_name) = (name[1], name[2])) then
    return false;
  end if;
  insert into dbw.dbw_lapse
  select name[1], name[2], case when gap_from is null and dbw.is_captured(subject) then began else clock_timestamp() end,
         clock_timestamp(), null, subject
  where name is not null and began is not null
    and dbw.watched_root(subject) is null; -- else it has become a partition, and is still captured
  update dbw.dbw_definition set origin = null where rel = subject;
  perform dbw.drop_triggers(subject);
  delete from dbw.dbw_trigger where rel = subject;
  if gap_from is not null then
    perform dbw.store_trigger_gap(subject, gap_from, '');
  end if;
  return true;
end $$;

-- A pause whose name no table has follows its table's rename, or else ends.
create or replace function dbw.review_lapses() returns void
language sql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
  update dbw.dbw_lapse l
  set (schema_name, table_name, resumed) = (
    select coalesce(name[1], l.schema_name), coalesce(name[2], l.table_name),
           case when name is null then clock_timestamp() end
    from coalesce((select dbw.names(oid) from pg_class
                   where oid = l.rel and relkind in ('r', 'p') and not relispartition and not dbw.is_watched(oid))) name)
  where resumed is null
    and not exists (select from pg_class c, pg_namespace n
                    where relname = l.table_name::name and n.oid = relnamespace and nspname = l.schema_name::name
                      and relkind in ('r', 'p') and not relispartition
                    offset 0) -- one probe per pause
$$;

-- A row for each table that is captured now, and one for each pause.
create or replace function dbw.coverage(since_time timestamptz)
returns table (schema_name text, table_name text, since timestamptz, removed timestamptz, resumed timestamptz)
language sql stable set search_path = pg_catalog, pg_temp
${index plans}
as $$
  select nspname::text, relname::text, began, null::timestamptz, null::timestamptz
  from (select distinct tgrelid from pg_trigger where tgname = 'dbw_truncate') t,
       lateral (select nspname, relname from pg_class c, pg_namespace n
                where c.oid = tgrelid and n.oid = relnamespace and dbw.is_captured(c.oid)) c,
       coalesce((select min(w.since) from dbw.dbw_watched w where rel = tgrelid),
                (select min(w.since) from dbw.dbw_watched w -- in a restored database
                 where (w.schema_name, w.table_name) = (nspname::text collate "default", relname::text collate "default"))) began
  where began is not null and tgrelid not in (select dbw.altered(array(select rel from dbw.dbw_watched)))
  union all
  select schema_name, table_name, since, removed, resumed from dbw.dbw_lapse where resumed is null
  union all
  select schema_name, table_name, since, removed, resumed from dbw.dbw_lapse where resumed >= since_time
$$;

-- The tables that the calling transaction has created, renamed, dropped or taken a partition from.
create or replace function dbw.migrated() returns table (schema_name text, table_name text)
language sql stable set search_path = pg_catalog, pg_temp as $$
  with held as (select relation from pg_locks where pid = pg_backend_pid() and mode = 'AccessExclusiveLock')
  select (dbw.names(oid))[1], (dbw.names(oid))[2] from held, pg_class
  where oid = relation and relkind in ('r', 'p') and relpersistence <> 't' and not relispartition
    and not dbw.is_watched(oid)
  union
  select min(schema_name), min(table_name) from dbw.dbw_watched where rel in (table held)
  group by rel
  having bool_and(dbw.names(rel) is distinct from array[schema_name, table_name]
                  or exists (select from unnest(part_ids::oid[]) part where pg_partition_root(part) is distinct from rel))
$$;

-- Changes whenever a plan could find something to do for this watch.
create or replace function dbw.fingerprint(of_watch text) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp set jit = off as $$
begin
  return (
    select sum(hashtextextended(fact, 0)) from (
      select concat_ws('/', oid, relnamespace, relname, relowner, pg_has_role(relowner, 'usage'), relpersistence)
      from pg_class
      where oid >= 16384 and relpersistence <> 't'
        and (relkind in ('r', 'p', 'f') or relnamespace = 'dbw'::regnamespace)
      union all
      select concat_ws('/', oid, nspname, nspowner, nspacl) from pg_namespace where nspname !~ '^pg_'
      union all
      select concat_ws('/', inhrelid, inhparent) from pg_inherits
      union all
      select concat_ws('/', oid, xmin) from pg_trigger where tgfoid = 'dbw.fire'::regproc
      union all
      select concat_ws('/', oid, xmin) from pg_proc where oid >= 16384 and pronamespace = 'dbw'::regnamespace
      union all
      select oid::text from pg_policy where polrelid = 'dbw.dbw_state'::regclass
      union all
      select oid::text from pg_publication where starts_with(pubname, 'dbw_') -- may be a killed logical capture's
      union all
      select id from dbw.dbw_watch where id = of_watch
      union all
      select rel::text from dbw.dbw_watched where watch = of_watch) facts (fact));
end $$;
