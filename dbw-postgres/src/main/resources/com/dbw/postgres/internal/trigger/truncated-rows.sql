-- The rows that a TRUNCATE removes, kept so that it can be taken back. A BEFORE trigger copies them,
-- and the AFTER trigger, which writes the operation's record, links the copy to that record.

create table if not exists dbw.dbw_truncation (
  id         uuid primary key,
  server     bigint not null,
  tx         bigint not null,
  rel        oid not null,
  copy_pos   pg_lsn not null, -- the WAL position before the rows were read
  record_pos pg_lsn,          -- that of the record in dbw_audit, once there is one
  layout     text,            -- of the rows, as in dbw_audit; null if there were none
  parts      int,             -- its rows in dbw_truncated_rows; null if the rows are not known
  sequences  text[]           -- the table's own, which RESTART IDENTITY winds back: see dbw.sequence_value
);
create index if not exists dbw_truncation_record on dbw.dbw_truncation (tx, record_pos);

create table if not exists dbw.dbw_truncated_rows (
  truncation uuid,
  part       int,
  images     text[] not null, -- about half a megabyte of record literals
  primary key (truncation, part)
);

do $$
begin
  if (select attstorage <> 'e' from pg_attribute
      where attrelid = 'dbw.dbw_truncated_rows'::regclass and attname = 'images') then
    alter table dbw.dbw_truncated_rows alter images set storage external; -- compression costs the writer
  end if;
end $$;

-- Copies the rows of some partitions, or of a plain table, in the column order of their watched
-- table. Returns the number of parts, or raises an error if the rows are too many.
create or replace function dbw.copy_rows(id uuid, watched oid, leaves oid[]) returns int
language plpgsql volatile as $$
declare
  most_bytes constant bigint := 64 * 1048576;
  -- Copying must not be the reason why the application's statement runs out of time.
  deadline timestamptz := least(
    statement_timestamp() + nullif(current_setting('statement_timeout')::interval, '0') / 4,
    transaction_timestamp() + nullif(current_setting('transaction_timeout', true)::interval, '0') / 4);
  filled oid[] := array(select l from unnest(leaves) l where pg_relation_size(l) > 0);
  fields text;
  leaf regclass;
  image text;
  images text[] := '{}';
  bytes bigint := 0;
  part_end bigint := 0;
  parts int := 0;
begin
  if filled = '{}' then
    return 0;
  elsif (select sum(pg_table_size(l)) from unnest(leaves) l) > most_bytes then
    raise program_limit_exceeded;
  end if;
  fields := (select string_agg('t.' || quote_ident(name), ', ') from unnest((dbw.columns(watched)).names) name);
  -- A query for each: the time to plan one for all grows with the square of their number.
  foreach leaf in array filled loop
    if clock_timestamp() > deadline then
      raise program_limit_exceeded;
    end if;
    for image in execute format('select textin(record_out(row(%s))) from only %s t', fields, leaf) loop
      images := array_append(images, image);
      bytes := bytes + octet_length(image);
      if bytes > part_end then
        if bytes > most_bytes or clock_timestamp() > deadline then
          raise program_limit_exceeded;
        end if;
        parts := parts + 1;
        insert into dbw.dbw_truncated_rows values (id, parts, images);
        images := '{}';
        part_end := least(bytes + 524288, most_bytes);
      end if;
    end loop;
  end loop;
  if images <> '{}' then
    parts := parts + 1;
    insert into dbw.dbw_truncated_rows values (id, parts, images);
  end if;
  return parts;
end $$;

-- Called in the WHEN of a BEFORE TRUNCATE trigger. Whatever goes wrong here, the TRUNCATE goes on,
-- and only its undo is refused. With row_security off, a policy that could hide a row is an error.
-- With constraint_exclusion on, a query of a partition would lock its root.
create or replace function dbw.capture_before_truncate(subject regclass) returns boolean
language plpgsql volatile security definer set row_security = off set jit = off set constraint_exclusion = off
${exact values}
as $$
declare
  id uuid;
  watched oid;
  copied oid[]; -- the tables that this statement has copied so far
  leaves oid[];
  copy_pos pg_lsn;
  described text[];
  layout text;
  parts int;
  sequences text[];
begin
  -- An older snapshot misses the rows that others have committed since, and TRUNCATE removes those too.
  if current_setting('transaction_isolation') not in ('read committed', 'read uncommitted')
     or dbw.stops_recording() then
    return false;
  end if;
  id := gen_random_uuid();
  copy_pos := pg_current_wal_insert_lsn();
  copied := array(select t.rel from dbw.dbw_truncation t
                  where t.tx = pg_current_xact_id()::text::bigint and t.record_pos is null and t.server = dbw.server());
  if copied && array(select relid::oid from pg_partition_ancestors(subject)) then
    return false;
  end if;
  watched := coalesce(dbw.root_of_truncated(subject), case when dbw.is_watched(subject) then subject end);
  if watched is null then
    return false;
  end if;
  begin
    -- In TRUNCATE log_1, log the partition has a record and a copy of its own.
    leaves := array(select relid::oid from pg_partition_tree(subject)
                    where isleaf and not copied && array(select a.relid::oid from pg_partition_ancestors(relid) a)
                    union
                    select subject::oid where not exists (select from pg_partition_tree(subject)));
    if not exists (select from pg_class where oid = any (leaves) and relkind <> 'r') then
      sequences := array(select dbw.sequence_value(objid) from pg_depend d, pg_sequence
                         where (d.refclassid, d.classid) = ('pg_class'::regclass, 'pg_class'::regclass)
                           and d.refobjid = any (array(select dbw.members(subject))) and seqrelid = d.objid);
      parts := dbw.copy_rows(id, watched, leaves);
      if parts > 0 then
        -- The types come from the subject: to look at its root's would wait for whoever has locked that.
        execute dbw.types_query(watched, (select 'null::' || reltype::regtype from pg_class where oid = subject))
          into described;
        described := dbw.describe(watched, described);
        layout := coalesce((select l.id from dbw.dbw_layout l where l.id = dbw.layout_id(described)), described::text);
      end if;
    end if;
  exception when others then
    parts := null;
  end;
  insert into dbw.dbw_truncation
  values (id, dbw.server(), pg_current_xact_id()::text::bigint, subject, copy_pos, null, layout, parts, sequences);
  return false;
exception when others then
  return false;
end $$;

grant execute on function dbw.capture_before_truncate to public;

-- Call it right after the record of a TRUNCATE is written.
create or replace function dbw.link_truncation(subject oid) returns void
language plpgsql volatile set enable_seqscan = off set jit = off as $$
begin
  if current_setting('transaction_isolation') in ('read committed', 'read uncommitted') then
    update dbw.dbw_truncation t
    set record_pos = (select max(pos) from dbw.dbw_audit a where a.tx = t.tx and a.server = t.server)
    where tx = pg_current_xact_id()::text::bigint and record_pos is null and (server, rel) = (dbw.server(), subject);
  end if;
exception when others then
  null;
end $$;

-- For readers: the copy that belongs to an operation, if it is complete. It is not if one of the
-- application's BEFORE TRUNCATE triggers has written to the table after the rows were read.
create or replace function dbw.truncation(no bigint, of_tx text) returns setof dbw.dbw_truncation
language sql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
  select t.*
  from (select * from dbw.dbw_chunk where last_no >= no order by last_no limit 1) c,
       lateral (select pos, layout from dbw.dbw_audit
                where server = c.server and tx = c.tx and pos >= c.first_pos
                order by pos offset greatest(no - c.first_no, 0) limit 1) a,
       dbw.dbw_truncation t
  where c.first_no <= no and c.tx::text = of_tx and (t.server, t.tx, t.record_pos) = (c.server, c.tx, a.pos)
    and t.parts = (select count(*) from dbw.dbw_truncated_rows where truncation = t.id)
    and not exists (select from dbw.dbw_audit w
                    where w.server = t.server and w.tx = t.tx and w.pos >= t.copy_pos and w.pos < t.record_pos
                      and case when w.op <> 'T' then (dbw.facts(w.layout))[1] = (dbw.facts(a.layout))[1] is not false end)
$$;
