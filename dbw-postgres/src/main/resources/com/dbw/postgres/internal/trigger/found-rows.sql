-- The rows that a new table holds when it gets its triggers. dbw_definition.origin is 'new' from when
-- a table is found to have been created, and 'read' once its rows are in the history, or a gap is.

-- Whether a table is new to a watch. Call it before the table is locked.
create or replace function dbw.is_new(subject oid, to_watch text) returns boolean
language plpgsql volatile as $$
begin
  if not exists (select from dbw.dbw_definition where rel = subject) then
    perform dbw.find_schema_changes(true);
  end if;
  return exists (select from dbw.dbw_definition where rel = subject and origin = 'new' and to_watch <> all (passed_by));
end $$;

-- Notes that a watch has seen these tables and left them. Should they join its list, they are not new.
create or replace function dbw.pass_over(by_watch text, rels oid[]) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
begin
  if exists (select from dbw.dbw_definition where origin = 'new' and rel = any (rels) and by_watch <> all (passed_by)) then
    perform dbw.take_turn('numbering');
    update dbw.dbw_definition
    set passed_by = passed_by || by_watch,
        origin = case when exists (select from dbw.dbw_watch where id <> all (passed_by || by_watch)) then origin end
    where origin = 'new' and rel = any (rels) and by_watch <> all (passed_by);
  end if;
end $$;

-- Stores a table's rows as records of op F, which have no writer. Call it in the transaction that
-- gives the table its triggers, under the same lock: then each write is either in these rows or
-- captured, and never both. Writers wait meanwhile, which is why the size is limited.
create or replace function dbw.store_found_rows(subject regclass) returns void
language plpgsql volatile set row_security = off
${exact values}
as $$
declare
  source text := (select case relkind when 'p' then '' else 'only ' end || subject from pg_class where oid = subject);
  too_large boolean := (select sum(pg_table_size(m)) from dbw.members(subject) m) > 64 * 1048576;
  obstacle text;
begin
  update dbw.dbw_definition set origin = 'read' where rel = subject;
  begin
    if exists (select from pg_partition_tree(subject), pg_class where oid = relid and relkind = 'f') then
      obstacle := 'has a foreign table as a partition';
    elsif not too_large then
      execute format(
        $q$select exists (select from (select count(*) over so_far, sum(octet_length(textin(record_out(t.*)))) over so_far
                                       from %s t window so_far as (rows unbounded preceding)) s (size, bytes)
                          where size > 10000 or bytes > 8 * 1048576)$q$, source) into too_large;
    end if;
    if too_large then
      obstacle := 'held more than 10,000 rows or 8 MB';
    elsif obstacle is null then
      execute format(
        $q$insert into dbw.dbw_audit (server, tx, pos, at, op, layout, image)
           select dbw.server(), pg_current_xact_id()::text::bigint, pg_current_wal_insert_lsn(), $1, 'F',
                  dbw.layout(null::%s), textin(record_out(t.*))
           from %s t$q$, (select reltype::regtype from pg_class where oid = subject), source)
        using clock_timestamp();
    end if;
  exception when insufficient_privilege then
    obstacle := 'had rows that its owner may not read, or may have had';
  end;
  if obstacle is not null then
    perform dbw.insert_gap(null, 'ROWS_NOT_READ', dbw.names(subject), format(
      'The new table %s %s when dbw took it up. Its rows of that time do not show as inserts.',
      array_to_string(dbw.names(subject), '.'), obstacle), null);
  end if;
end $$;
