-- Finding schema changes, without an event trigger: dbw keeps each table's definition, and compares
-- it with the catalog. A reader turns the stored pairs of definitions into notices.

create table if not exists dbw.dbw_catalog (
  one         boolean primary key check (one),
  lineage     uuid not null,   -- of dbw_state: OIDs and xmins mean nothing in another
  version     text,            -- dbw.catalog_version, if dbw_definition has all that it stands for
  tables      int not null,    -- the rows of dbw_definition
  checked_no  bigint not null, -- a change that is not stored yet came after this operation,
  horizon     xid8 not null,   -- and from this transaction or a later one
  last_change bigint not null, -- the highest id given in dbw_schema_change
  triggers    text,            -- the version of pg_trigger when dbw.verify last went through it
  seen        text             -- a snapshot in which the catalog had this version
);

create table if not exists dbw.dbw_definition (
  rel       oid primary key,
  name      text[] not null,
  version   bigint not null, -- these three: see definitions.sql
  files     oid[] not null,
  items     jsonb not null,
  origin    text,            -- see found-rows.sql
  passed_by text[] not null
);

create table if not exists dbw.dbw_schema_change (
  id         bigint primary key,
  at         timestamptz not null, -- when it was found
  from_no    bigint not null,      -- it was made after this operation,
  to_no      bigint not null,      -- and before the one that follows this
  name       text[] not null,
  old_rel    oid,
  new_rel    oid,
  before     jsonb,
  after      jsonb,
  converted  text[] not null,      -- the keys of the columns whose values were computed anew
  places     jsonb not null        -- by the key of a changed item, if it is known: see dbw.place
);
create index if not exists dbw_schema_change_end on dbw.dbw_schema_change (to_no);
create index if not exists dbw_schema_change_drop on dbw.dbw_schema_change (name) where after is null;

-- Where the command that wrote a catalog row stands among the operations after from_no. Returns
-- the operation that it follows, the first and last operation of its transaction, and their time.
--
-- first_command is the lowest command id of any catalog row with this xmin.
create or replace function dbw.place(row_xmin bigint, row_cmin bigint, first_command bigint, from_no bigint)
returns jsonb language plpgsql stable
${index plans}
as $$
declare
  next_tx bigint := pg_snapshot_xmax(pg_current_snapshot())::text;
  writer bigint := next_tx - ((next_tx - row_xmin) & 4294967295); -- xmin has only the low 32 bits
  nearest dbw.dbw_chunk;
  after_no bigint;
  earlier bigint;
  first_record bigint;
begin
  select * into nearest from dbw.dbw_chunk
  where last_no > from_no and server = dbw.server() and tx <= writer order by tx desc limit 1;
  select count(*) filter (where command <= row_cmin), min(command) into earlier, first_record
  from (select cmin::text::bigint from dbw.dbw_audit where server = nearest.server and tx = nearest.tx
        order by pos limit case nearest.tx when writer then 100000 else 1 end) records (command);
  if nearest.tx = writer then
    return jsonb_build_array(case earlier when 100000 then nearest.tx_last else nearest.tx_first - 1 + earlier end,
                             nearest.tx_first, nearest.tx_last, nearest.tx_at);
  end if;
  select coalesce(max(last_no), from_no) into after_no from dbw.dbw_chunk
  where last_no > from_no and server = dbw.server() and tx < writer;
  -- Under a savepoint, transaction 100 writes its catalog rows as 101. Were 101 a transaction of its
  -- own, both would count their commands from 0. So unless both seem to, 100 may have made the change.
  if first_command > first_record or first_record > first_command + 1 then
    return jsonb_build_array(after_no, nearest.tx_first, nearest.tx_last, null);
  end if;
  return jsonb_build_array(after_no, after_no + 1, after_no, null);
end $$;

-- The last operation after from_no that was made in one of a table's former files, by another
-- transaction than the one with row_xmin. Ids alone would mislead: migration 100 begins, 101 deletes
-- a row and commits, and only then 100 converts the table.
create or replace function dbw.last_in_files(files oid[], row_xmin bigint, from_no bigint) returns bigint
language sql stable
${index plans}
as $$
  select c.tx_last from dbw.dbw_chunk c
  where c.last_no > from_no and c.tx & 4294967295 <> row_xmin
    and exists (select from dbw.dbw_audit a
                where a.server = c.server and a.tx = c.tx and a.pos between c.first_pos and c.last_pos
                  and reverse(split_part(reverse(a.layout), '@', 1)) = any (files::text[]))
  order by c.last_no desc limit 1
$$;

-- Whether a table has a row that was written before a transaction began. False if it cannot be read.
create or replace function dbw.has_row_before(rel regclass, horizon xid8) returns boolean
language plpgsql volatile as $$
declare
  result boolean;
begin
  execute format('select exists (select from (select xmin from only %s limit 1000) r where age(xmin) > age($1))', rel)
    into result using horizon::xid;
  return result;
exception when insufficient_privilege or lock_not_available then
  return false;
end $$;

-- PostgreSQL 15.20 gives a converted column a new pg_attver in its options, and writes the same one
-- to each later column. So of the columns with one pg_attver, this keeps only the first.
create or replace function dbw.without_restamped(rel oid, keys text[]) returns text[]
language sql stable as $$
  select array(select 'c' || min(attnum) from pg_attribute where attrelid = rel and 'c' || attnum = any (keys)
               group by coalesce(substring(attoptions::text from 'pg_attver=\d+'), attnum::text))
$$;

-- The columns whose values may have been computed anew, even if their type has stayed.
--
-- ALTER COLUMN ... TYPE ... USING gives the table new files and the column's row a new xmin. But so
-- do VACUUM FULL or TRUNCATE on Monday and SET STATISTICS on Tuesday, if dbw looks on Wednesday.
-- A missed conversion would let an undo put a wrong value back, so it counts as one without proof
-- of another cause.
create or replace function dbw.converted_columns(old dbw.dbw_definition, new dbw.dbw_definition, state dbw.dbw_catalog)
returns text[] language plpgsql volatile as $$
declare
  retyped text[];
  explained text[]; -- altered in some other way
  silent text[];    -- written again, with no difference
begin
  if old.files && new.files or old.files = '{}' or new.files = '{}' then
    return '{}';
  end if;
  select coalesce(array_agg(key) filter (where is_retyped), '{}'),
         coalesce(array_agg(key) filter (where not is_retyped and differs), '{}'),
         coalesce(array_agg(key) filter (where not is_retyped and not differs), '{}')
  into retyped, explained, silent
  from jsonb_each(new.items) i (key, item), lateral (select old.items -> key) o (was),
       lateral (select was -> 4 <> item -> 4, was - 7 - 6 <> item - 7 - 6) c (is_retyped, differs)
  where key ~ '^c' and item ->> 0 is not null and was -> 6 <> item -> 6
    -- A conversion makes the column's indexes and constraints anew.
    and not exists (select from pg_depend d, jsonb_object_keys(old.items) kept
                    where d.refclassid = 'pg_class'::regclass and d.refobjid = new.rel and 'c' || d.refobjsubid = key
                      and split_part(kept, '/', 1) = case d.classid when 'pg_class'::regclass then 'i'
                                                                    when 'pg_constraint'::regclass then 'k' end || d.objid);
  if explained || silent = '{}' then
    return retyped;
  end if;
  -- A conversion replaces the TOAST table, and writes every row.
  if (old.items #>> '{t,4}' <> '0' and old.items #> '{t,4}' = new.items #> '{t,4}')
     or dbw.has_row_before((select min(oid) from pg_class where oid in (select dbw.members(new.rel)) and relkind = 'r'),
                           state.horizon) then
    return retyped;
  end if;
  if retyped <> '{}' or exists (select from jsonb_each(new.items) where key ~ '^c' and value ->> 3 <> '' and old.items -> key is null)
     or exists (select from dbw.dbw_chunk c, dbw.dbw_audit a
                where c.last_no > state.checked_no and a.server = c.server and a.tx = c.tx
                  and a.pos between c.first_pos and c.last_pos
                  and a.op = 'T'
                  and split_part(a.layout, ',', 1) in ('{' || new.rel, '{' || pg_partition_root(new.rel)::oid)) then
    return retyped || silent;
  end if;
  return explained || silent;
end $$;

-- Compares the tables with their stored definitions, stores the differences, and returns the new
-- state. Without `complete`, it leaves for later the tables that another session has locked.
create or replace function dbw.store_schema_changes(state dbw.dbw_catalog, present dbw.dbw_catalog, complete boolean)
returns dbw.dbw_catalog language plpgsql volatile
${exact values}
set lock_timeout = 50
as $$
declare
  is_first boolean := state.one is null or state.tables <> (select count(*) from dbw.dbw_definition);
  restored boolean := is_first or state.lineage <> present.lineage;
  locked oid[] := array(
    select relation from pg_locks
    where mode = 'AccessExclusiveLock' and relation is not null and pid is distinct from pg_backend_pid()
      and database = (select oid from pg_database where datname = current_database()));
  versions jsonb;
  changed oid[];
  gone oid[];
  first_commands jsonb;
  to_no bigint;
  pair record;
  old dbw.dbw_definition;
  new dbw.dbw_definition;
  dropped dbw.dbw_schema_change;
  converted text[];
begin
  with compared as (
    select rel, t.version, t.files, d.files as old_files, not restored and t.version = d.version as same
    from dbw.table_versions() t full join dbw.dbw_definition d using (rel)),
  rewritten as (
    update dbw.dbw_definition d set files = c.files from compared c
    where d.rel = c.rel and c.same and c.files <> c.old_files)
  select jsonb_object_agg(rel, version), array_agg(rel) filter (where version is not null),
         array_agg(rel) filter (where version is null)
  into versions, changed, gone from compared where same is not true;
  if changed && locked and not complete and not restored then
    changed := array(select unnest(changed) except select unnest(locked));
    present.version := null;
    present.checked_no := state.checked_no;
    present.horizon := state.horizon;
  end if;
  present.last_change := coalesce(state.last_change, 0);

  for pair in
    select d as old, row(t.rel, t.name, (versions ->> t.rel::text)::bigint, t.files, t.items, d.origin,
                         coalesce(d.passed_by, '{}'))::dbw.dbw_definition as new
    from dbw.definitions(changed, locked) t
      full join (select * from dbw.dbw_definition where not is_first and (restored or rel = any (changed || gone))) d
        on case when restored then t.name::text else t.rel::text end
           = case when restored then d.name::text else d.rel::text end collate "default"
    order by t.rel nulls first, d.name
  loop
    if to_no is null then -- the definitions have been read, so this numbers all that came before them
      perform dbw.number_all();
      to_no := (select last_no from dbw.dbw_state);
      delete from dbw.dbw_definition where restored or rel = any (changed || gone);
      first_commands := (
        select jsonb_object_agg(tx, command) from (
          select xmin::text, min(cmin::text::bigint)
          from (select xmin, cmin from pg_attribute union all select xmin, cmin from pg_class
                union all select xmin, cmin from pg_constraint union all select xmin, cmin from pg_depend) c
          where to_no > state.checked_no and not restored and age(xmin) <= age(state.horizon::xid)
          group by 1) c (tx, command));
    end if;
    old := pair.old;
    new := pair.new;
    converted := '{}';
    if new.items #>> '{t,2}' is not null then
      new.origin := null; -- a partition's rows are those of its root
    elsif old.rel is null and not is_first then
      new.origin := 'new';
    end if;
    insert into dbw.dbw_definition select new.* where new.rel is not null;
    continue when is_first;

    if new.rel is null then
      -- A table that a copy has marked as its own is only left out from now on.
      continue when not restored and exists (select from pg_class where oid = old.rel);
    elsif old.rel is null then
      select * into dropped from dbw.dbw_schema_change where name = new.name and after is null order by id desc limit 1;
      old.rel := nullif(dropped.old_rel, new.rel);
      old.items := case when old.rel is not null then dropped.before end;
      delete from dbw.dbw_schema_change where id = dropped.id and id > state.last_change;
    else
      if restored then
        old.rel := new.rel;
        old.items := dbw.items_after_restore(old.items, new.items);
      else
        converted := dbw.without_restamped(new.rel, dbw.converted_columns(old, new, state));
      end if;
      continue when converted = '{}' and not dbw.items_differ(old.items, new.items);
    end if;

    -- From the clock, so that a reader's last id stays in the past when dbw's tables are emptied.
    present.last_change := greatest(present.last_change + 1, (extract(epoch from clock_timestamp()) * 1e6)::bigint);
    insert into dbw.dbw_schema_change
    select present.last_change, clock_timestamp(), least(state.checked_no, to_no), to_no, coalesce(new.name, old.name),
           old.rel, new.rel, old.items, new.items, converted,
           coalesce(jsonb_object_agg(key, (
             select case when key <> all (converted) then place else jsonb_set(place, '{0}', to_jsonb(
                      greatest((place ->> 0)::bigint, dbw.last_in_files(old.files, row_xmin, state.checked_no)))) end
             from dbw.place(row_xmin, (item ->> 7)::bigint, (first_commands ->> row_xmin::text)::bigint, state.checked_no) place
           )), '{}')
    from jsonb_each(new.items) i (key, item), cast(item ->> 6 as bigint) row_xmin
    where not restored
      and case when old.rel = new.rel then old.items -> key -> 6 is distinct from item -> 6 else key = 't' end;
  end loop;

  if to_no is null and is_first then
    delete from dbw.dbw_definition where true;
  end if;
  present.tables := (select count(*) from dbw.dbw_definition);
  if present is distinct from state then -- it is not while only a locked table is left
    delete from dbw.dbw_catalog where one;
    insert into dbw.dbw_catalog select present.*;
  end if;
  return present;
end $$;

-- Whether no transaction has finished since the last look, but the one that stored its outcome.
create or replace function dbw.is_idle() returns boolean
language plpgsql stable as $$
begin
  return exists (
    select from dbw.dbw_catalog c join dbw.dbw_state using (lineage)
    where c.seen is not null and not exists (
      select from unnest(dbw.finished(c.seen::pg_snapshot, pg_current_snapshot())) r
      where upper(r) - lower(r) > 1 or lower(r) & 4294967295 <> c.xmin::text::bigint));
end $$;

-- Stores the schema changes since any dbw last looked, and returns the id of the last one. Number the
-- operations first. It writes only if there is news, since each write wakes every reader.
create or replace function dbw.review_schema(complete boolean, most_tables int default null) returns bigint
language plpgsql volatile set search_path = pg_catalog, pg_temp set jit = off set max_parallel_workers_per_gather = 0
as $$
declare
  state dbw.dbw_catalog := (select c from dbw.dbw_catalog c);
  present dbw.dbw_catalog;
begin
  if state.tables > most_tables or dbw.is_idle() then
    return state.last_change;
  end if;
  for has_turn in 0 .. 1 loop
    -- One snapshot for all: each operation up to last_no came before any DDL that the version lacks.
    select true, lineage, dbw.catalog_version(), 0, last_no, pg_snapshot_xmin(pg_current_snapshot()), 0, state.triggers,
           pg_current_snapshot()
    into present from dbw.dbw_state;
    if not found or (present.lineage, present.version, present.checked_no) = (state.lineage, state.version, state.checked_no) then
      return coalesce(state.last_change, 0);
    end if;
    exit when has_turn = 1;
    perform dbw.take_turn('numbering');
    exit when (select c from dbw.dbw_catalog c) is not distinct from state; -- else another dbw has just looked
    state := (select c from dbw.dbw_catalog c);
  end loop;
  if (present.lineage, present.version) = (state.lineage, state.version) then
    update dbw.dbw_catalog set checked_no = present.checked_no, horizon = present.horizon, seen = present.seen where one;
    return state.last_change;
  end if;
  present.seen := null;
  begin
    return (dbw.store_schema_changes(state, present, complete)).last_change;
  exception when lock_not_available or internal_error or undefined_table or undefined_column then
    -- A migration has taken or dropped a table just now. The caller of a complete review tries again.
    if complete and (sqlstate = '55P03' or dbw.catalog_version() <> present.version) then
      raise lock_not_available using message = sqlerrm;
    elsif sqlstate <> '55P03' and dbw.catalog_version() = present.version then
      raise;
    end if;
    return coalesce(state.last_change, 0);
  end;
end $$;

create or replace function dbw.find_schema_changes(complete boolean) returns bigint
language plpgsql volatile set search_path = pg_catalog, pg_temp
as $$
begin
  perform from dbw.advance();
  return dbw.review_schema(complete);
end $$;

-- For readers: each stored change with its items, those before it first.
create or replace function dbw.schema_changes(after_id bigint, last_id bigint, reaching_no bigint)
returns table (id bigint, at timestamptz, from_no bigint, to_no bigint, rel oid, is_after boolean, key text, item text[],
               converted boolean, after_no bigint, tx_first bigint, tx_last bigint, tx_at timestamptz)
language sql stable set search_path = pg_catalog, pg_temp set jit = off as $$
  select id, at, from_no, to_no, side.rel, is_after, key,
         array(select case when value ~ '[^ -~]' then coalesce(dbw.sendable(value), '...') else value end
               from jsonb_array_elements_text(item)),
         key = any (converted), (place ->> 0)::bigint, (place ->> 1)::bigint, (place ->> 2)::bigint,
         (place ->> 3)::timestamptz
  from dbw.dbw_schema_change,
       lateral (values (false, old_rel, before), (true, new_rel, after)) side (is_after, rel, items),
       jsonb_each(items) i (key, item), lateral (select places -> key) p (place)
  where id > after_id and id <= last_id and to_no >= reaching_no
  order by id, is_after
$$;
