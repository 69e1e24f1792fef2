-- What undo and reset remember. Their scripts write it in their own transactions.

-- The operations that each undo has taken back.
create table if not exists dbw.dbw_undo (
  server     bigint,
  tx         bigint,
  after_no   bigint not null,   -- the last number given at that time
  taken_back bigint[] not null, -- pairs of a first and a last number
  primary key (tx, server)
);
create index if not exists dbw_undo_place on dbw.dbw_undo (after_no);

-- Where each sequence stood that dbw has wound back. An undo that brings older rows back moves
-- it there again.
create table if not exists dbw.dbw_rewind (
  server   bigint,
  tx       bigint,
  sequence text[], -- see dbw.sequence_value
  after_no bigint not null,
  primary key (tx, server, sequence)
);
create index if not exists dbw_rewind_place on dbw.dbw_rewind (after_no);

-- The sequences at each mark. A mark of format 1 has no row.
create table if not exists dbw.dbw_mark_sequences (
  mark      text primary key,
  sequences text[] not null
);

-- The latest point at which some tables were again as at a mark. The next way back starts there.
create table if not exists dbw.dbw_checkpoint (
  mark      text,
  scope     text,                 -- which tables, and whether by an undo or a reset
  marked_at timestamptz not null, -- a mark that has moved has another time
  no        bigint not null,
  at        timestamptz not null,
  server    bigint,               -- these two are set until that transaction has its numbers,
  tx        bigint,               -- and until then `no` is the last operation that it took back
  locked    boolean not null,     -- whether it kept other writers out
  primary key (mark, scope)
);

-- Schema, name, last value and whether that was given out. The last two are null without the right.
create or replace function dbw.sequence_value(subject oid) returns text[]
language plpgsql volatile as $$
declare
  state text[] := '{null, null}';
begin
  if (select has_sequence_privilege(oid, 'select') and has_schema_privilege(relnamespace, 'usage')
      from pg_class where oid = subject) then
    execute format('select array[last_value::text, is_called::text] from %s', subject::regclass) into state;
  end if;
  return dbw.names(subject) || state;
end $$;

-- The application's tables and sequences. Those of a tool count only if they are watched.
create or replace function dbw.application_relations() returns setof pg_class
language sql stable as $$
  select c.* from pg_class c
  where c.oid >= 16384 and relkind in ('r', 'p', 'S') and relpersistence <> 't' and not relispartition
    and relnamespace not in ('dbw'::regnamespace, 'information_schema'::regnamespace)
    and case when exists (select from pg_trigger where tgrelid = c.oid and tgname = 'dbw_truncate') then true
             else not ${c.oid is filled by copy} and not ${c is of a tool} end
$$;

create or replace function dbw.store_mark_sequences(name text) returns void
language sql volatile set search_path = pg_catalog, pg_temp set jit = off as $$
  insert into dbw.dbw_mark_sequences
  values (name, array(select dbw.sequence_value(oid) from dbw.application_relations() where relkind = 'S'))
  on conflict (mark) do update set sequences = excluded.sequences
$$;

-- The schemas and names of the tables that own a sequence, or have it in a default.
create or replace function dbw.sequence_users(subject oid) returns text[]
language sql stable as $$
  select array(select distinct dbw.names(coalesce(pg_partition_root(t.oid), t.oid))
        from (select refobjid from pg_depend
              where (classid, objid, refclassid) = ('pg_class'::regclass, subject, 'pg_class'::regclass)
              union
              select (select adrelid from pg_attrdef where oid = objid) from pg_depend
              where (refclassid, refobjid, classid) = ('pg_class'::regclass, subject, 'pg_attrdef'::regclass)) u (rel),
             pg_class t
        where t.oid = u.rel and t.relkind in ('r', 'p', 'f') and t.relpersistence <> 't')
$$;

-- Each sequence now and at a mark, with the schemas and names of the tables that draw from it.
create or replace function dbw.sequences(at_mark text)
returns table (present text[], marked text[], is_own boolean, users text[])
language sql volatile set search_path = pg_catalog, pg_temp set jit = off as $$
  with present as materialized (
    select dbw.sequence_value(s.oid) as value, pg_has_role(relowner, 'usage') as is_own, dbw.sequence_users(s.oid) as users
    from dbw.application_relations() s where relkind = 'S'),
  marked as (
    select array_agg(field order by n) as value
    from dbw.dbw_mark_sequences, unnest(sequences) with ordinality f (field, n) where mark = at_mark
    group by (n - 1) / 4)
  select p.value, m.value, p.is_own, p.users
  from present p full join marked m on p.value[1:2]::text collate "C" = m.value[1:2]::text collate "C"
$$;

-- Changes with any table's definition or triggers, and with the names of the sequences.
create or replace function dbw.schema_version() returns text
language sql stable set search_path = pg_catalog, pg_temp set jit = off as $$
  with own as (select oid, xmin, relkind, relname, relnamespace from pg_class
               where oid >= 16384 and relpersistence <> 't' and relkind in ('r', 'p', 'i', 'S')
                 and relnamespace not in ('dbw'::regnamespace, 'pg_toast'::regnamespace))
  select coalesce(sum(hashtextextended(fact, 0)), 0)::text from (
    select concat_ws('/', oid, relnamespace, relname, case when relkind <> 'S' then xmin end) from own
    union all
    select concat_ws('/', attrelid, xmin) from pg_attribute
    where attrelid = any (array(select oid from own where relkind in ('r', 'p'))) and attnum > 0
    union all
    select concat_ws('/', oid, xmin) from pg_constraint where conrelid in (select oid from own)
    union all
    select concat_ws('/', oid, xmin) from pg_trigger) facts (fact)
$$;

-- A script may be run on another database, whose numbers mean something else. So it names the
-- transaction that has its first number.
create or replace function dbw.store_undo(first_tx text, taken_back bigint[]) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
begin
  insert into dbw.dbw_undo
  select dbw.server(), pg_current_xact_id()::text::bigint, last_no, taken_back from dbw.dbw_state
  where first_tx = coalesce((select tx from dbw.dbw_earlier_tx where no = taken_back[1]),
                            (select tx::text from dbw.dbw_chunk where last_no >= taken_back[1] order by last_no limit 1))
  on conflict do nothing;
end $$;

create or replace function dbw.store_rewind(subject oid) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
begin
  insert into dbw.dbw_rewind
  select dbw.server(), pg_current_xact_id()::text::bigint, dbw.sequence_value(subject), last_no from dbw.dbw_state
  on conflict do nothing;
end $$;

-- Where sequences stood before they were wound back with or after an operation.
create or replace function dbw.rewinds(no bigint) returns setof text[]
language plpgsql stable set search_path = pg_catalog, pg_temp
${index plans}
as $$
begin
  return query
  select sequence from dbw.dbw_rewind where after_no >= no
  union
  select r.sequence from dbw.dbw_chunk c, lateral (
    select sequence from dbw.dbw_rewind where (tx, server) = (c.tx, c.server) offset 0) r
  where c.last_no >= no;
end $$;

-- Sets the sequences that no open transaction has used, unless anything was written after an
-- operation. Returns their places in the array.
create or replace function dbw.set_sequences(subjects regclass[], wanted bigint[], called boolean[], no bigint)
returns setof int language plpgsql volatile set search_path = pg_catalog, pg_temp set lock_timeout = 1
${index plans}
as $$
declare
  locked int[] := '{}';
  place int;
begin
  for place in 1 .. cardinality(subjects) loop
    begin
      -- Each statement changes no setting, and waits for the lock that nextval holds until its commit.
      -- The first also makes a new file, which is slower, and makes sessions drop their cached values.
      execute (select case when seqcache > 1 then format('alter sequence %s increment by %s', subjects[place], seqincrement)
                           else format('alter sequence %s owner to %s', subjects[place], relowner::regrole) end
               from pg_sequence, pg_class where seqrelid = subjects[place] and oid = seqrelid);
      locked := locked || place;
    exception when lock_not_available then
      null;
    end;
  end loop;
  if dbw.has_written_since(no) then
    return;
  end if;
  foreach place in array locked loop
    perform dbw.store_rewind(subjects[place]);
    perform setval(subjects[place], wanted[place], called[place]);
    return next place;
  end loop;
end $$;

-- Call it before the transaction alters a table. Does nothing if anyone else has, since `version`.
create or replace function dbw.store_checkpoint(
  name text, marked_at timestamptz, scope text, no bigint, at timestamptz, version text, locked boolean)
returns void language sql volatile set search_path = pg_catalog, pg_temp as $$
  update dbw.dbw_rewind set after_no = no where (tx, server) = (pg_current_xact_id()::text::bigint, dbw.server());
  insert into dbw.dbw_checkpoint
  select name, scope, marked_at, no, at, dbw.server(), pg_current_xact_id()::text::bigint, locked
  where version = dbw.schema_version()
  on conflict (mark, scope) do update
  set (marked_at, no, at, server, tx, locked) =
      (excluded.marked_at, excluded.no, excluded.at, excluded.server, excluded.tx, excluded.locked)
$$;

create or replace function dbw.has_written_since(no bigint) returns boolean
language plpgsql volatile as $$
begin
  return not exists (
    select from dbw.dbw_state s
    where last_no = no and dbw.is_intact(s) and not dbw.has_new_records(seen, pg_current_snapshot()));
end $$;

-- Whether a table or trigger was altered since a version, or anything written after an operation.
create or replace function dbw.has_changed_since(version text, no bigint) returns boolean
language sql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
  select version <> dbw.schema_version() or dbw.has_written_since(no)
$$;

-- The numbers of a transaction that came after an operation. Empty if it has written nothing, and
-- null if it is not numbered yet.
create or replace function dbw.numbers_of(of_server bigint, of_tx bigint, after_no bigint) returns int8range
language plpgsql stable as $$
begin
  if not exists (select from dbw.dbw_audit where tx = of_tx and server = of_server) then
    return 'empty';
  end if;
  return (select int8range(tx_first, tx_last, '[]') from dbw.dbw_chunk
          where last_no > after_no and tx = of_tx and server = of_server order by last_no limit 1);
end $$;

-- Moves each new checkpoint past its own transaction. An undo keeps no writer out: if it took back
-- No. 1 to 5 and is itself No. 7 to 9, then No. 6 is still there, and it leaves no checkpoint.
create or replace function dbw.number_checkpoints() returns void
language plpgsql volatile as $$
declare
  c record;
begin
  for c in select *, dbw.numbers_of(server, tx, no) as own from dbw.dbw_checkpoint where tx is not null loop
    if isempty(c.own) or lower(c.own) = c.no + 1 or (c.locked and c.own is not null) then
      update dbw.dbw_checkpoint set (no, server, tx) = (coalesce(upper(c.own) - 1, no), null, null)
      where (mark, scope, tx) = (c.mark, c.scope, c.tx);
    elsif c.own is not null then
      delete from dbw.dbw_checkpoint where (mark, scope, tx) = (c.mark, c.scope, c.tx);
    end if;
  end loop;
end $$;

create or replace function dbw.checkpoint(of_mark text, mark_time timestamptz, of_scope text)
returns table (no bigint, at timestamptz)
language sql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
  select from dbw.advance();
  select dbw.number_checkpoints();
  select no, at from dbw.dbw_checkpoint where (mark, marked_at, scope) = (of_mark, mark_time, of_scope) and tx is null
$$;

-- The undos that were made at or after an operation.
create or replace function dbw.undos(no bigint) returns table (first_no bigint, last_no bigint, taken_back bigint[])
language plpgsql stable set search_path = pg_catalog, pg_temp
${index plans}
as $$
begin
  return query
  select coalesce(lower(own), after_no + 1), coalesce(upper(own) - 1, after_no), u.taken_back
  from dbw.dbw_undo u, dbw.numbers_of(server, tx, after_no) own where after_no >= no;
end $$;

-- Call it when the operations up to a number have been deleted.
create or replace function dbw.trim_undo_log(no bigint) returns void
language plpgsql volatile as $$
begin
  delete from dbw.dbw_undo u
  where after_no <= no and not exists (select from dbw.dbw_audit a where a.tx = u.tx and a.server = u.server);
  delete from dbw.dbw_rewind r
  where after_no <= no and not exists (select from dbw.dbw_audit a where a.tx = r.tx and a.server = r.server);
  with gone as (
    delete from dbw.dbw_truncation t
    where not exists (select from dbw.dbw_audit a where a.tx = t.tx and a.pos = t.record_pos and a.server = t.server)
    returning id)
  delete from dbw.dbw_truncated_rows using gone where truncation = gone.id;
end $$;
