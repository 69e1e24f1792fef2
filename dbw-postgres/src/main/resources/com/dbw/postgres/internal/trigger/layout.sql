-- Names and types of a table at the time of a change. These functions run while a writer plans its
-- trigger. They read names through the catalog's caches: a REPEATABLE READ writer's SELECT would
-- see the catalog as it was, and keep the wrong names in its plan.

create or replace function dbw.relation_of(row_type regtype) returns oid
language plpgsql stable set plan_cache_mode = force_generic_plan as $$
begin
  -- The first needs no rights on the schema; the second finds a table newer than the snapshot.
  return coalesce((select typrelid from pg_type where oid = row_type), to_regclass(row_type::text));
exception when insufficient_privilege then
  return null;
end $$;

create or replace function dbw.relation(sample anyelement) returns oid
language plpgsql immutable as $$
begin
  return dbw.relation_of(pg_typeof(sample));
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

-- A layout: OID, schema, name, key, the columns' numbers such as '1 2 4', null, and then each
-- column's name and type. That of a TRUNCATE has no columns, and in the fifth and sixth place the
-- schema and name of a partition's root.
-- Not polymorphic: a first start would keep plans for each table, and go through all at each DDL.
create or replace function dbw.describe(rel oid, types text[]) returns text[]
language sql volatile as $$
  select array[rel::text] || dbw.names(rel) 
         || array[dbw.primary_key(rel), array_to_string((dbw.columns(rel)).numbers, ' '), null] || types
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
--
-- It ends with @ and the table's file, or a partition's. A conversion of a column makes new files,
-- so that tells whether a record is older than one: see dbw.last_in_files.
create or replace function dbw.layout(sample anyelement) returns text
language plpgsql immutable set plan_cache_mode = force_generic_plan as $$
declare
  rel oid := dbw.relation_of(pg_typeof(sample));
  described text[];
  file oid;
begin
  if not dbw.has_tables() or dbw.watched_root(rel) is not null then
    return null;
  end if;
  execute dbw.types_query(rel, '$1') into described using sample;
  described := dbw.describe(rel, described);
  file := pg_relation_filenode(described[1]::oid);
  if file is null then
    file := (select f from dbw.members(described[1]::oid) m, pg_relation_filenode(m) f where f is not null limit 1);
  end if;
  return concat(coalesce((select id from dbw.dbw_layout where id = dbw.layout_id(described)), described::text), '@', file);
exception when insufficient_privilege or internal_error then
  return '?'; -- the write goes on, and readers report a record that they cannot read
end $$;

-- For readers: the facts behind a record's layout. Stores a description that is new.
create or replace function dbw.facts(layout text) returns text[]
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
declare
  bare text := regexp_replace(layout, '@\d*$', '');
  described text[] := case when bare like '{%' then bare::text[] end;
  wanted text := coalesce(dbw.layout_id(described), bare);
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
