-- The script with which the first release installs schema dbw. Never change it.

set local check_function_bodies = off;
set local client_min_messages = warning;
set local search_path = pg_catalog, pg_temp;

do $$
begin
  perform pg_advisory_xact_lock(6578807, hashtext('installing')); -- as dbw.take_turn does
  if not exists (select from pg_namespace where nspname = 'dbw') then
    create schema dbw;
  end if;
  -- A member of the owner makes objects for the owner.
  perform set_config('role', pg_get_userbyid(nspowner), true) from pg_namespace
  where nspname = 'dbw' and pg_get_userbyid(nspowner) <> current_user;
  perform set_config('dbw.fresh', (to_regclass('dbw.dbw_state') is null)::text, true);
end $$;

create or replace function dbw.format_version() returns int language sql as 'select 1';

-- Every table has a key or a full replica identity, since a FOR ALL TABLES publication would
-- reject its updates and deletes otherwise. None has a sequence, which would change lastval().
-- All names start with dbw_, because the schema is on the search path of a role called dbw.

-- One record per operation. The record with tx 0 is a sentinel: without it, someone has
-- emptied the table.
create table if not exists dbw.dbw_audit (
  server    bigint,      -- system identifier: tx and pos mean nothing on another server
  tx        bigint,
  pos       pg_lsn,      -- WAL insert position, which orders the changes
  at        timestamptz,
  op        "char",      -- I, U, D or T
  layout    text,        -- an id in dbw_layout, or the whole description while it is not stored
  image     text,        -- the row as a record literal; the old one of an update
  new_image text,
  context   text[],      -- user, application, client, pid, tag; on a statement's first record only
  query     text         -- likewise
);
-- Not unique: pos stands still while the table skips the WAL, and the write must not fail then.
create index if not exists dbw_audit_order on dbw.dbw_audit (tx, pos);
-- Compressing a large row would cost its writer more than all the rest of capture.
alter table dbw.dbw_audit set logged, replica identity full, set (toast_tuple_target = 8160),
  alter image set storage external, alter new_image set storage external;

-- The numbering. A chunk is a run of one transaction's records that is small enough to fetch.
create table if not exists dbw.dbw_chunk (
  last_no   bigint primary key,
  first_no  bigint not null,
  tx_first  bigint not null, -- the numbers of the whole transaction
  tx_last   bigint not null,
  tx_at     timestamptz not null,
  server    bigint not null,
  tx        bigint not null,
  first_pos pg_lsn not null,
  last_pos  pg_lsn not null,
  weight    bigint not null, -- about the bytes to fetch
  query_pos pg_lsn,          -- where the statement under way at first_pos began
  context   text[]
);
create index if not exists dbw_chunk_time on dbw.dbw_chunk (tx_at);

create table if not exists dbw.dbw_state (
  one           boolean primary key check (one),
  installation  uuid not null,
  origin        text not null,        -- server, database and table to which `seen` belongs
  lineage       uuid not null,        -- changes whenever the history was emptied or moved
  lineage_start bigint not null,      -- last_no at that moment
  seen          pg_snapshot not null, -- what had finished by then is numbered
  last_no       bigint not null
);

create table if not exists dbw.dbw_layout (
  id    text primary key,
  facts text[] not null -- see dbw.describe
);
-- Cached plans of open sessions refer to these ids. TRUNCATE makes them plan again; DELETE does not.
create or replace rule keep as on delete to dbw.dbw_layout do instead nothing;
alter table dbw.dbw_layout enable always rule keep;

create table if not exists dbw.dbw_gap (
  id          uuid primary key,
  after_no    bigint not null,
  at          timestamptz not null,
  schema_name text,
  table_name  text,
  message     text not null,
  cause       text unique -- keeps a second watch that finds it from storing it again
);

create table if not exists dbw.dbw_mark (
  name text primary key,
  no   bigint not null,
  at   timestamptz not null
);

-- The register of who watches what.
create table if not exists dbw.dbw_watch (
  id          text primary key,
  label       text not null,
  who         text not null,
  pid         bigint, -- of the process with which a transient watch ends
  fingerprint text,   -- the rest is the outcome of the last complete evaluation
  checksum    text,
  remarks     text[]
);

create table if not exists dbw.dbw_watched (
  watch       text,
  rel         oid,
  schema_name text not null,
  table_name  text not null,
  part_ids    text[] not null,
  part_names  text[] not null,
  since       timestamptz not null, -- from when the table has had its triggers without a break
  primary key (rel, watch)
);
create index if not exists dbw_watched_name on dbw.dbw_watched (table_name, schema_name);

-- The times for which dbw itself had taken a table's triggers off.
create table if not exists dbw.dbw_lapse (
  schema_name text,
  table_name  text,
  since       timestamptz not null, -- of the capture that ended
  removed     timestamptz,
  resumed     timestamptz,          -- null while it lasts
  rel         oid not null,
  primary key (table_name, schema_name, removed)
);
create index if not exists dbw_lapse_end on dbw.dbw_lapse (resumed, table_name);
create index if not exists dbw_lapse_table on dbw.dbw_lapse (rel) where resumed is null;

-- Names and types of a table at the time of a change. These functions run while a writer plans its
-- trigger. They read names through the catalog's caches: a REPEATABLE READ writer's SELECT would
-- see the catalog as it was, and keep the wrong names in its plan.

create or replace function dbw.relation(sample anyelement) returns oid
language plpgsql immutable as $$
begin
  -- The first needs no rights on the schema; the second finds a table newer than the snapshot.
  return coalesce((select typrelid from pg_type where oid = pg_typeof(sample)),
                  to_regclass(pg_typeof(sample)::text));
exception when insufficient_privilege then
  return null;
end $$;

-- Schema and name of a table, and the name of its column number `attribute`.
create or replace function dbw.names(rel oid, attribute int default 0) returns text[]
language plpgsql stable as $$
begin
  return (pg_identify_object_as_address('pg_class'::regclass, rel, attribute)).object_names;
exception when internal_error then -- PostgreSQL 13, past the last column
  return null;
end $$;

create or replace function dbw.columns(rel oid, out numbers int[], out names text[])
language plpgsql stable as $$
declare
  name text;
begin
  numbers := '{}';
  names := '{}';
  for n in 1 .. 1600 loop
    name := (dbw.names(rel, n))[3];
    exit when name is null;
    continue when name = format('........pg.dropped.%s........', n);
    numbers := numbers || n;
    names := names || name;
  end loop;
end $$;

create or replace function dbw.is_watched(rel oid) returns boolean
language plpgsql stable as $$
begin
  perform pg_get_object_address('trigger', dbw.names(rel) || text 'dbw_truncate', '{}');
  return true;
exception when undefined_object or insufficient_privilege then
  return false;
end $$;

-- The topmost watched table of which rel is a partition, or null.
create or replace function dbw.watched_root(rel oid) returns oid
language sql stable as $$
  select relid::oid from pg_partition_ancestors(rel) with ordinality as a (relid, depth)
  where relid <> rel and dbw.is_watched(relid) order by depth desc limit 1
$$;

-- The positions of the primary key among the columns, such as '1 3'. The caches do not hold the
-- key, so an old snapshot counts only if its index still exists. '?' leaves it to the reader.
create or replace function dbw.primary_key(rel oid) returns text
language plpgsql volatile as $$
declare
  numbers int[] := (dbw.columns(rel)).numbers;
begin
  return coalesce(
    (select string_agg(array_position(numbers, k.number::int)::text, ' ' order by k.place)
     from pg_index i, unnest(i.indkey::int2[]) with ordinality as k (number, place)
     where i.indrelid = rel and i.indisprimary and k.place <= i.indnkeyatts
       and dbw.names(i.indexrelid) is not null),
    case current_setting('transaction_isolation') when 'read committed' then '' else '?' end);
end $$;

-- A query for the name and base type of each column, given an expression of the table's row type.
-- COALESCE with an untyped NULL yields a domain's base type.
create or replace function dbw.types_query(rel oid, sample text) returns text
language sql stable as $$
  select format('select array[%s]::text[]',
                string_agg(format('%L, pg_typeof(coalesce((%s).%I, null))::text', name, sample, name), ', '))
  from unnest((dbw.columns(rel)).names) as name
$$;

-- OID, schema, name, key, the schema and name of a truncated partition's root, then the types. Not
-- polymorphic: a first start would keep plans for each table, and go through all at each DDL.
create or replace function dbw.describe(rel oid, types text[]) returns text[]
language sql volatile as $$
  select array[rel::text] || dbw.names(rel) || array[dbw.primary_key(rel), null, null] || types
$$;

create or replace function dbw.layout_id(facts text[]) returns text
language sql stable as $$
  select left(encode(sha256(convert_to(facts::text, getdatabaseencoding())), 'hex'), 16)
$$;

-- With one of dbw's tables dropped, writes go on unseen, and the next reader reports a gap.
create or replace function dbw.has_tables() returns boolean
language sql stable as $$
  select to_regclass('dbw.dbw_audit') is not null and to_regclass('dbw.dbw_layout') is not null
$$;

create or replace function dbw.own_table(name text) returns oid
language plpgsql immutable as $$
begin
  return to_regclass('dbw.' || name);
end $$;

-- What a record holds as its layout; null for a partition whose root's trigger logs the row.
-- Declared immutable so that the planner works it out once per session and table.
create or replace function dbw.layout(sample anyelement) returns text
language plpgsql immutable as $$
declare
  described text[];
begin
  if not dbw.has_tables() or dbw.watched_root(dbw.relation(sample)) is not null then
    return null;
  end if;
  execute dbw.types_query(dbw.relation(sample), '$1') into described using sample;
  described := dbw.describe(dbw.relation(sample), described);
  return coalesce((select id from dbw.dbw_layout where id = dbw.layout_id(described)), described::text);
exception when insufficient_privilege or internal_error then
  return '?'; -- the write goes on, and readers report a record that they cannot read
end $$;

-- For readers: the facts behind a record's layout. Stores a description that is new.
create or replace function dbw.facts(layout text) returns text[]
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
declare
  described text[] := case when layout like '{%' then layout::text[] end;
  wanted text := coalesce(dbw.layout_id(described), layout);
  stored text[] := (select facts from dbw.dbw_layout where id = wanted);
begin
  if stored is not null or described is null then
    return stored;
  end if;
  if described[4] = '?' then
    described[4] := case when (dbw.columns(described[1]::oid)).names =
                              array(select described[n] from generate_series(7, cardinality(described), 2) n)
                         then dbw.primary_key(described[1]::oid) else '' end;
  end if;
  perform dbw.take_turn('layout');
  insert into dbw.dbw_layout select wanted, described
  where not exists (select from dbw.dbw_layout where id = wanted);
  return described;
end $$;

-- What runs inside the application's statements.

create or replace function dbw.server() returns bigint
language plpgsql immutable as $$
begin
  return (pg_control_system()).system_identifier;
end $$;

-- A row that may be too large to write out. Over 128 MiB of text, each value over 64 KiB is
-- replaced with a bare backslash, which no record literal holds, and reads as unknown.
create or replace function dbw.large_image(subject anyelement) returns text
language plpgsql stable as $$
declare
  image text;
  name text;
  fields text[] := '{}';
begin
  begin
    image := case when pg_column_size(subject) <= 134217728 then format('%s', subject) end;
    if octet_length(image) <= 134217728 then
      return image;
    end if;
  exception when program_limit_exceeded or out_of_memory or internal_error then
    null;
  end;
  foreach name in array (dbw.columns(dbw.relation(subject))).names loop
    begin
      execute format($q$select case when coalesce(pg_column_size(($1).%1$I), 0) <= 65536
                               then format('%%s', row(($1).%1$I)) end$q$, name)
        into image using subject;
    exception when program_limit_exceeded or out_of_memory or internal_error then
      image := null;
    end;
    fields := fields || case when octet_length(image) <= 65536
                             then left(right(image, -1), -1) else chr(92) end;
  end loop;
  return '(' || array_to_string(fields, ',') || ')';
end $$;

-- Declared immutable so that a session's plans hold these as constants.
create or replace function dbw.client() returns text
language plpgsql immutable as $$
begin
  return host(inet_client_addr());
end $$;

create or replace function dbw.session() returns text
language plpgsql immutable as $$
begin
  return pg_backend_pid();
end $$;

-- Called in a trigger's WHEN, which runs at once: the body of an AFTER trigger would run after the
-- application's own triggers. It returns false, so no event is queued either.
create or replace function dbw.capture(op "char", subject anyelement, updated anyelement default null)
returns boolean language plpgsql volatile security definer
set search_path = pg_catalog, pg_temp
set datestyle = 'ISO, MDY'
set intervalstyle = postgres
set timezone = 'UTC'
set extra_float_digits = 3
set bytea_output = hex
set lc_monetary = 'C'
set quote_all_identifiers = off

as $$
declare
  -- The calls on a constant NULL are folded when this is planned. The first branch never runs: the
  -- OIDs in it make PostgreSQL plan again when one of these tables is altered, emptied or dropped.
  layout text := case when op = '?'
                      then concat(dbw.relation(case when false then subject end),
                                  dbw.own_table('dbw_layout'), dbw.own_table('dbw_audit'))
                      else dbw.layout(case when false then subject end) end;
  image text;
  new_image text;
begin
  if layout is not null and pg_column_size(subject) + coalesce(pg_column_size(updated), 0) <= 65536 then
    -- A cast to text could run a user's function with the rights of dbw's owner; record_out cannot.
    image := textin(record_out(subject));
    new_image := textin(record_out(updated));
  elsif layout is not null then
    image := dbw.large_image(subject);
    new_image := case op when 'U' then dbw.large_image(updated) end;
  else
    return false;
  end if;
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
  return false;
end $$;

-- TRUNCATE of a partitioned table fires for the root and then for each partition. The root notes
-- itself in dbw.truncating, and returns true so that dbw.fire clears the note afterwards.
create or replace function dbw.capture_truncate(rel regclass, as_partition boolean) returns boolean
language plpgsql volatile security definer set search_path = pg_catalog, pg_temp as $$
declare
  op "char" := 'T';
  layout text;
  image text;
  new_image text;
  root oid := dbw.watched_root(rel);
  under_way oid[] := coalesce(nullif(current_setting('dbw.truncating', true), ''), '{}');
begin
  if not dbw.has_tables() or (as_partition and (root is null or dbw.is_watched(rel)))
     or under_way && array(select relid::oid from pg_partition_ancestors(rel)) then
    return false;
  end if;
  layout := array[coalesce(root, rel::oid)::text] || dbw.names(rel) || text ''
            || coalesce(dbw.names(root), array[null, null]);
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
  if not exists (select from pg_partition_tree(rel) where not isleaf) then
    return false;
  end if;
  return set_config('dbw.truncating', (under_way || rel::oid)::text, true) is not null;
end $$;

create or replace function dbw.fire() returns trigger
language plpgsql as $$
begin
  perform pg_catalog.set_config('dbw.truncating', '', true);
  return null;
end $$;

-- Numbering, reading and deleting. Writers never number: a sequence is drawn before the commit, so
-- a reader of "id > last" would miss transactions that commit late.

-- Readers take turns by advisory lock, which also works while a table of dbw's is empty.
create or replace function dbw.take_turn(at_what text) returns void
language sql volatile as $$
  select pg_advisory_xact_lock(6578807, hashtext(at_what)) -- 'dbw' in ASCII
$$;

-- The ranges of transaction ids that finished between two snapshots. They skip what still runs, so
-- a large open transaction is not scanned again and again.
create or replace function dbw.finished(seen pg_snapshot, now pg_snapshot) returns int8range[]
language plpgsql immutable as $$
declare
  ranges int8range[] := '{}';
  low bigint := pg_snapshot_xmax(seen)::text;
  tx bigint;
begin
  for tx in select x::text from pg_snapshot_xip(seen) x where pg_visible_in_snapshot(x, now) loop
    ranges := ranges || int8range(tx, tx + 1);
  end loop;
  for tx in select x::text from (select pg_snapshot_xip(now) union all select pg_snapshot_xmax(now)) r (x)
            where x >= pg_snapshot_xmax(seen) order by r.x loop
    if low < tx then
      ranges := ranges || int8range(low, tx);
    end if;
    low := tx + 1;
  end loop;
  return ranges;
end $$;

-- Numbers these transactions in the order of their last changes, and returns the last number. That
-- order respects each row's history: a second writer of a row waits for the first one's commit.
create or replace function dbw.number(of_server bigint, ranges int8range[], after_no bigint) returns bigint
language plpgsql volatile as $$
begin
  with piece as (
    select p.*
    from unnest(ranges) r, lateral (
      select tx, min(pos) as first_pos, max(pos) as last_pos, count(*) as size, sum(weight) as weight,
             max(at) as at, max(pos) filter (where starts) as statement
      from (select tx, pos, at, weight, starts, sum(weight) over (partition by tx order by pos) / 131072 as part
            from (select tx, pos, at, context is not null as starts,
                         200 + octet_length(layout) + coalesce(octet_length(image), 0)
                         + coalesce(octet_length(new_image), 0) + coalesce(octet_length(query), 0) as weight
                  from dbw.dbw_audit
                  where server = of_server and tx >= lower(r) and tx < upper(r)) a) a
      group by tx, part) p),
  placed as (
    select *, max(last_pos) over whole as tx_pos, max(at) over whole as tx_at,
           sum(size) over whole as tx_size, max(statement) over whole as tx_statement,
           sum(size) over so_far as within,
           max(statement) over (so_far rows between unbounded preceding and 1 preceding) as query_pos
    from piece
    window whole as (partition by tx), so_far as (partition by tx order by first_pos)),
  stored as (
    insert into dbw.dbw_chunk
    select last_no, last_no - size + 1, last_no - within + 1, last_no - within + tx_size, tx_at,
           of_server, tx, first_pos, last_pos, weight, query_pos,
           (select a.context from dbw.dbw_audit a
            where (a.server, a.tx, a.pos) = (of_server, n.tx, n.tx_statement) and a.context is not null limit 1)
    from (select *, after_no + sum(size) over (order by tx_pos, tx_at, tx, first_pos) as last_no from placed) n
    returning last_no)
  select coalesce(max(last_no), after_no) into after_no from stored;
  return after_no;
end $$;

create or replace function dbw.origin() returns text
language plpgsql stable as $$
begin
  return concat_ws('/', dbw.server(), (select oid from pg_database where datname = current_database()),
                   'dbw.dbw_audit'::regclass::oid);
end $$;

create or replace function dbw.is_intact(state dbw.dbw_state) returns boolean
language plpgsql volatile as $$
begin
  return coalesce(state.origin = dbw.origin(), false)
     and pg_snapshot_xmax(state.seen) <= pg_snapshot_xmax(pg_current_snapshot())
     and exists (select from dbw.dbw_audit where tx = 0);
end $$;

create or replace function dbw.note_gap(rel oid, message text) returns void
language sql volatile as $$
  insert into dbw.dbw_gap
  select gen_random_uuid(), coalesce((select last_no from dbw.dbw_state), 0), clock_timestamp(),
         (dbw.names(rel))[1], (dbw.names(rel))[2], message
$$;

-- Stores a gap that a watch has found, unless another watch has.
create or replace function dbw.store_gap(its_cause text, of_schema text, of_table text, words text) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
begin
  perform dbw.number_all();
  insert into dbw.dbw_gap
  select gen_random_uuid(), last_no, clock_timestamp(), of_schema, of_table, words, its_cause from dbw.dbw_state
  on conflict do nothing;
end $$;

-- Starts a new lineage: after installing, after a restore or a copy, where the stored snapshot means
-- nothing, and after a test cleaner has emptied dbw's tables. Numbers whatever has no number.
create or replace function dbw.recover(state dbw.dbw_state, expected boolean) returns dbw.dbw_state
language plpgsql volatile as $$
declare
  emptied boolean := state.one is null;
  stray record;
begin
  if not expected and not exists (select from pg_policy where polrelid = 'dbw.dbw_state'::regclass) then
    raise undefined_object using message = 'schema dbw is incomplete'; -- see seal.sql
  end if;
  if not exists (select from dbw.dbw_audit where tx = 0) then
    emptied := true;
    delete from dbw.dbw_chunk c
    where not exists (select from dbw.dbw_audit a where (a.server, a.tx, a.pos) = (c.server, c.tx, c.last_pos));
    insert into dbw.dbw_audit (tx) values (0);
  end if;
  state.last_no := coalesce(state.last_no, (select max(last_no) from dbw.dbw_chunk), 0);
  state := row(true, coalesce(state.installation, gen_random_uuid()), dbw.origin(), gen_random_uuid(),
               state.last_no, pg_current_snapshot(), state.last_no);
  update dbw.dbw_gap set cause = null where cause is not null; -- its OIDs may come again
  delete from dbw.dbw_state where one;
  insert into dbw.dbw_state select state.*;
  if emptied and not expected then
    perform dbw.note_gap(null, 'dbw''s own tables were emptied, and changes stored in them are lost. '
                               'Leave schema dbw out when you clean the database.');
  end if;
  for stray in
    select server, array_agg(int8range(tx, tx + 1)) as ranges
    from (select server, tx, min(at) as at from dbw.dbw_audit where tx <> 0 group by server, tx) t
    where (server <> dbw.server() or pg_visible_in_snapshot(tx::text::xid8, state.seen))
      and not exists (select from dbw.dbw_chunk c where (c.server, c.tx) = (t.server, t.tx))
    group by server order by server = dbw.server(), min(at)
  loop
    state.last_no := dbw.number(stray.server, stray.ranges, state.last_no);
  end loop;
  return state;
end $$;

-- Numbers what has committed, and returns the snapshot up to which that is done. It writes only when
-- there is something to number, since each write wakes every other reader.
create or replace function dbw.number_all() returns pg_snapshot
language plpgsql volatile as $$
declare
  state dbw.dbw_state := (select s from dbw.dbw_state s);
  now pg_snapshot := pg_current_snapshot();
begin
  if dbw.is_intact(state) and not exists (
       select from unnest(dbw.finished(state.seen, now)) r, lateral (
         select from dbw.dbw_audit
         where server = dbw.server() and tx >= lower(r) and tx < upper(r) limit 1) a) then
    return now;
  end if;
  perform dbw.take_turn('numbering');
  -- Waiting now, and briefly, makes dbw the one to give way to a cleaner that truncates its tables.
  lock table dbw.dbw_state, dbw.dbw_chunk, dbw.dbw_gap in row exclusive mode;
  state := (select s from dbw.dbw_state s);
  if dbw.is_intact(state) then
    now := pg_current_snapshot();
    state.last_no := dbw.number(dbw.server(), dbw.finished(state.seen, now), state.last_no);
  else
    state := dbw.recover(state, false);
    now := state.seen;
  end if;
  update dbw.dbw_state set seen = now, last_no = state.last_no where one;
  return now;
end $$;

create or replace function dbw.advance(
  out snapshot pg_snapshot, out installation uuid, out lineage uuid, out lineage_start bigint,
  out first_no bigint, out last_no bigint, out gaps bigint, out at timestamptz)
language plpgsql volatile set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '16MB' set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan
as $$
begin
  snapshot := dbw.number_all();
  select s.installation, s.lineage, s.lineage_start,
         coalesce((select c.first_no from dbw.dbw_chunk c order by c.last_no limit 1), s.last_no + 1),
         s.last_no, (select count(*) from dbw.dbw_gap), clock_timestamp()
  into installation, lineage, lineage_start, first_no, last_no, gaps, at
  from dbw.dbw_state s;
end $$;

-- Waits until any transaction has finished. NOTIFY in the trigger would break PREPARE TRANSACTION.
-- Touches no table, so it holds no lock while it waits.
create or replace function dbw.await(seen text, longest_ms int, step_ms int) returns boolean
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
declare
  deadline timestamptz := clock_timestamp() + longest_ms * interval '1 ms';
  step float8 := (step_ms - 0.1) / 1000; -- pg_sleep rounds up to whole milliseconds
begin
  while pg_sleep(step)::text = '' loop
    if pg_current_snapshot()::text <> seen then
      return true;
    end if;
    exit when clock_timestamp() >= deadline;
  end loop;
  return false;
end $$;

create or replace function dbw.header(first_no bigint, last_no bigint, tx_last bigint, tx bigint, context text[])
returns text language sql stable as $$
  select format('%s', row(first_no, last_no, tx_last, tx, context[1], context[2], context[3], context[4], context[5]))
$$;

-- About half a megabyte of whole chunks. Each starts with a row of op 'C', whose image is its header.
create or replace function dbw.page(after_no bigint, up_to bigint, with_query boolean)
returns table (op "char", at bytea, layout text, image text, new_image text, query text)
language plpgsql stable set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '16MB' set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan
as $$
declare
  -- Apart, so that the scan stops at the page's end, however long the backlog is.
  page_end bigint := (
    select last_no
    from (select last_no, sum(weight) over (order by last_no rows unbounded preceding) as so_far
          from dbw.dbw_chunk where last_no > after_no) c
    where so_far >= 393216 or last_no >= up_to order by last_no limit 1);
begin
  return query
  select r.*
  from (select * from dbw.dbw_chunk where last_no > after_no and last_no <= coalesce(page_end, up_to)
        order by last_no) c,
  lateral (
    select 'C'::"char", timestamptz_send(c.tx_at), null,
           dbw.header(c.first_no, c.last_no, c.tx_last, c.tx, c.context), null,
           case when with_query then
             (select a.query from dbw.dbw_audit a
              where (a.server, a.tx, a.pos) = (c.server, c.tx, c.query_pos) and a.query is not null limit 1) end
    union all
    (select a.op, timestamptz_send(a.at), a.layout, a.image, a.new_image, case when with_query then a.query end
     from dbw.dbw_audit a
     where a.server = c.server and a.tx = c.tx and a.pos between c.first_pos and c.last_pos
     order by a.pos)) r
  where c.first_no <= up_to;
end $$;

-- The calling transaction's own records, as one chunk of a page.
create or replace function dbw.uncommitted(after_no bigint, with_query boolean)
returns table (op "char", at bytea, layout text, image text, new_image text, query text)
language sql stable set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '16MB' set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan
as $$
  with own as not materialized (
    select * from dbw.dbw_audit
    where server = dbw.server() and tx = pg_current_xact_id_if_assigned()::text::bigint)
  select 'C'::"char", timestamptz_send(max(at)), null,
         dbw.header(after_no + 1, after_no + count(*), after_no + count(*), max(tx),
                    (select context from own where context is not null order by pos desc limit 1)), null, null
  from own having count(*) > 0
  union all
  (select op, timestamptz_send(at), layout, image, new_image, case when with_query then query end
   from own order by pos)
$$;

-- Null for text that cannot be sent as UTF-8, which a database in another encoding may hold.
create or replace function dbw.sendable(subject text) returns text
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
begin
  perform convert_to(subject, 'UTF8');
  return subject;
exception when character_not_in_repertoire or untranslatable_character then
  return null;
end $$;

create or replace function dbw.delete_through(no bigint) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '16MB' set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan
set enable_hashjoin = off set enable_mergejoin = off
as $$
declare
  cut dbw.dbw_chunk;
begin
  perform dbw.take_turn('deleting');
  with gone as (delete from dbw.dbw_chunk where last_no <= no returning *)
  delete from dbw.dbw_audit a using gone c
  where a.server = c.server and a.tx = c.tx and a.pos between c.first_pos and c.last_pos;
  select * into cut from dbw.dbw_chunk order by last_no limit 1;
  if cut.first_no <= no then
    delete from dbw.dbw_audit where ctid = any (array(
      select ctid from dbw.dbw_audit
      where server = cut.server and tx = cut.tx and pos >= cut.first_pos
      order by pos limit no - cut.first_no + 1));
    update dbw.dbw_chunk set first_no = no + 1 where last_no = cut.last_no;
  end if;
end $$;

-- Putting triggers on tables and taking them off: one table per transaction, so that dbw never
-- holds one table while it waits for another.

-- A table and its partitions. pg_partition_tree would wait behind a migration's locks.
create or replace function dbw.members(rel oid) returns setof oid
language sql stable as $$
  with recursive member (oid) as (
    select rel
    union all
    select i.inhrelid from member m, pg_inherits i, pg_class c
    where i.inhparent = m.oid and c.oid = i.inhrelid and c.relispartition and c.relkind <> 'f')
  select oid from member
$$;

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
create or replace function dbw.repairs(rel oid) returns table (target oid, ddl text, loses_rows boolean)
language plpgsql stable set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '16MB' set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan
as $$
begin
  return query
  select m, format('create trigger %I after %s on %s for each %s when (%s) execute function dbw.fire()',
                   w.name, w.event, m::regclass, w.level, w.condition), m = rel
  from dbw.members(rel) m, lateral (values
    ('dbw_insert_' || m, 'insert', 'row', 5, $c$dbw.capture('I', new.*)$c$),
    ('dbw_delete_' || m, 'delete', 'row', 9, $c$dbw.capture('D', old.*)$c$),
    -- A row that moves to another partition is a delete and an insert. PostgreSQL 15 and later
    -- also fire an update for it on the root, where the row has no table of its own.
    ('dbw_update_' || m, 'update', 'row', 17,
     case (select relkind from pg_class where oid = m)
       when 'p' then $c$case when old.tableoid = new.tableoid and new.tableoid <> 0
                             then dbw.capture('U', old.*, new.*) end$c$
       else $c$dbw.capture('U', old.*, new.*)$c$ end),
    (case m when rel then 'dbw_truncate' else 'dbw_truncate_partition' end, 'truncate', 'statement', 32,
     format('dbw.capture_truncate(%L, %L)', m::regclass, m <> rel))
  ) w (name, event, level, type, condition)
  where (m = rel or w.level = 'statement')
    and not exists (select from pg_trigger t
                    where t.tgrelid = m and t.tgfoid = 'dbw.fire'::regproc and t.tgparentid = 0
                      and t.tgtype = w.type and (w.level = 'row' or t.tgname = w.name)
                    offset 0) -- one probe per table: as a join, it reads every trigger each time
  union all
  -- ALWAYS, because fixture loaders set session_replication_role to switch triggers off.
  select m, format('alter table %s enable always trigger %I', m::regclass, t.tgname), true
  from dbw.members(rel) m, lateral (
    select tgname from pg_trigger
    where tgrelid = m and tgfoid = 'dbw.fire'::regproc and tgenabled <> 'A' offset 0) t;
end $$;

create or replace function dbw.is_captured(rel oid) returns boolean
language sql stable as $$
  select count(*) >= 4 and bool_and(tgenabled = 'A')
     and (not exists (select from pg_inherits where inhparent = rel) -- a partition's can be off alone
          or not exists (select from dbw.repairs(rel) where loses_rows))
  from pg_trigger where tgrelid = rel and tgfoid = 'dbw.fire'::regproc
$$;

create or replace function dbw.attach(by_watch text, subject oid, ids text[], names text[]) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '16MB' set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan
as $$
declare
  targets oid[];
  lossy boolean;
  statement text;
  described text[];
begin
  perform dbw.take_turn(subject::text);
  select array_agg(target), coalesce(bool_or(loses_rows), false) into targets, lossy from dbw.repairs(subject);
  if lossy and (exists (select from dbw.dbw_watched where rel = subject)
                or exists (select from pg_trigger where tgrelid = subject and tgname = 'dbw_truncate')) then
    perform dbw.number_all(); -- so that every selection which reaches this moment has the gap
    perform dbw.note_gap(subject, format(
      'The triggers on %s were missing, or have been disabled. They are back now. '
      'Changes made without them cannot be known.', array_to_string(dbw.names(subject), '.')));
  end if;
  -- In a schema that is closed to this role, a table's type cannot be named. Its writers describe it.
  if (select has_schema_privilege(relnamespace, 'usage') from pg_class where oid = subject) is not false then
    execute dbw.types_query(subject, (select 'null::' || reltype::regtype from pg_class where oid = subject))
      into described;
    described := dbw.describe(subject, described);
    perform dbw.facts(described::text);
    -- The rows of a detached partition have shown under this name, and masks must go on knowing that.
    perform dbw.facts((part || described[2:])::text)
    from dbw.dbw_watched, unnest(part_ids) part
    where (rel, watch) = (subject, by_watch) and part <> all (ids) and dbw.names(part::oid) is not null;
  else
    described := dbw.describe(subject, '{}');
  end if;
  -- A partition that is back can be lost again.
  update dbw.dbw_gap set cause = null where cause = any (array(select subject || '/' || unnest(ids)));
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
    perform dbw.lock(case when subject = any (targets) then array(select dbw.members(subject)) else targets end,
                     'share row exclusive');
    for round in 1 .. 2 loop -- create, then enable
      foreach statement in array array(select ddl from dbw.repairs(subject)) loop
        execute statement;
      end loop;
    end loop;
  end if;
  if lossy then
    update dbw.dbw_watched set since = clock_timestamp() where rel = subject;
    update dbw.dbw_lapse set (schema_name, table_name) = (described[2], described[3])
    where resumed is null and rel = subject;
    update dbw.dbw_lapse set resumed = clock_timestamp()
    where resumed is null and (schema_name, table_name) = (described[2], described[3]);
  end if;
end $$;

create or replace function dbw.drop_triggers(rel oid) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '16MB' set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan
as $$
declare
  statement text;
  statements text[] := array(
    select format('drop trigger if exists %I on %s', t.tgname, m::regclass)
    from dbw.members(rel) m, lateral (
      select tgname from pg_trigger
      where tgrelid = m and tgfoid = 'dbw.fire'::regproc and tgparentid = 0 offset 0) t
    where case t.tgname when 'dbw_truncate_partition' then dbw.watched_root(rel) is null else m = rel end);
begin
  if statements <> '{}' then
    perform dbw.lock(array(select dbw.members(rel)), 'access exclusive');
    foreach statement in array statements loop
      execute statement;
    end loop;
  end if;
end $$;

-- Takes a table off a watch's list, and returns whether that removed its triggers. Names count too,
-- since OIDs change in a restore.
create or replace function dbw.release(by_watch text, subject oid) returns boolean
language plpgsql volatile set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '16MB' set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan
as $$
declare
  name text[] := dbw.names(subject);
  began timestamptz;
begin
  perform dbw.take_turn(subject::text);
  delete from dbw.dbw_watched where (rel, watch) = (subject, by_watch) returning since into began;
  if exists (select from dbw.dbw_watched where rel = subject)
     or exists (select from dbw.dbw_watched
                where watch <> by_watch and (schema_name, table_name) = (name[1], name[2])) then
    return false;
  end if;
  insert into dbw.dbw_lapse
  select name[1], name[2], case when dbw.is_captured(subject) then began else clock_timestamp() end,
         clock_timestamp(), null, subject
  where name is not null and began is not null;
  perform dbw.drop_triggers(subject);
  return true;
end $$;

-- A lapse whose name no table has follows its table's rename, or else ends.
create or replace function dbw.review_lapses() returns void
language sql volatile set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '16MB' set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan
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
                    offset 0) -- one probe per lapse
$$;

-- A row for each table that is captured now, and one for each lapse.
create or replace function dbw.coverage(since_time timestamptz)
returns table (schema_name text, table_name text, since timestamptz, removed timestamptz, resumed timestamptz)
language sql stable set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '16MB' set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan
as $$
  select nspname::text, relname::text, began, null::timestamptz, null::timestamptz
  from (select distinct tgrelid from pg_trigger where tgname = 'dbw_truncate') t,
       lateral (select nspname, relname from pg_class c, pg_namespace n
                where c.oid = tgrelid and n.oid = relnamespace and dbw.is_captured(c.oid)) c,
       coalesce((select min(w.since) from dbw.dbw_watched w where rel = tgrelid),
                (select min(w.since) from dbw.dbw_watched w -- in a restored database
                 where (w.schema_name, w.table_name) = (nspname::text collate "default", relname::text collate "default"))) began
  where began is not null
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

-- Changes whenever an evaluation could find something to do for this watch.
create or replace function dbw.fingerprint(of_watch text) returns text
language plpgsql stable set search_path = pg_catalog, pg_temp set jit = off as $$
begin
  return (
    select sum(hashtextextended(fact, 0)) from (
      select concat_ws('/', oid, relnamespace, relname, relowner, pg_has_role(relowner, 'usage'), relpersistence,
                       case relnamespace when 'dbw'::regnamespace then relacl end)
      from pg_class
      where oid >= 16384 and relpersistence <> 't'
        and (relkind in ('r', 'p', 'f') or relnamespace = 'dbw'::regnamespace)
      union all
      select concat_ws('/', oid, nspname, nspowner, nspacl) from pg_namespace where nspname !~ '^pg_'
      union all
      select concat_ws('/', inhrelid, inhparent) from pg_inherits
      union all
      select concat_ws('/', oid, tgenabled) from pg_trigger where tgfoid = 'dbw.fire'::regproc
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

-- Default privileges may have granted anything to anyone.
do $$
declare
  statement text;
begin
  for statement in
    select distinct format('revoke all on %s from %s cascade', o.name,
                           case g.grantee when 0 then 'public' else g.grantee::regrole::text end)
    from (select 'schema dbw', nspacl, nspowner from pg_namespace where nspname = 'dbw'
          union all
          select 'table ' || oid::regclass, relacl, relowner from pg_class
          where relnamespace = 'dbw'::regnamespace and relname like 'dbw\_%') o (name, acl, owner),
         aclexplode(o.acl) g
    where g.grantee <> o.owner
  loop
    execute statement;
  end loop;
end $$;

-- A WHEN condition runs with the writer's rights, and a new partition's triggers are made with its
-- creator's. Without USAGE on the schema, nobody can call these by name.
grant execute on function dbw.capture, dbw.capture_truncate, dbw.fire to public;

select dbw.recover(null, true) where current_setting('dbw.fresh') = 'true';

-- The policy has no effect. pg_restore creates policies after all data and triggers, so without it
-- a restore may still be under way.
drop policy if exists complete on dbw.dbw_state;
create policy complete on dbw.dbw_state using (true);
