-- What runs inside the application's statements.

create or replace function dbw.server() returns bigint
language plpgsql immutable as $$
begin
  return (pg_control_system()).system_identifier;
end $$;

-- A row in which each value over 64 KiB is replaced with a bare backslash, which no record literal
-- holds, and which reads as unknown.
create or replace function dbw.partial_image(subject anyelement) returns text
language plpgsql stable as $$
declare
  image text;
  name text;
  fields text[] := '{}';
begin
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

-- A row that may be too large to write out: whole up to 128 MiB of text, and beyond that in part.
create or replace function dbw.large_image(subject anyelement) returns text
language plpgsql stable as $$
declare
  image text;
begin
  begin
    image := case when pg_column_size(subject) <= 134217728 then format('%s', subject) end;
    if octet_length(image) <= 134217728 then
      return image;
    end if;
  exception when program_limit_exceeded or out_of_memory or internal_error then
    null;
  end;
  return dbw.partial_image(subject);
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

-- What dbw.capture does with a row that needs more care. It returns null. The OIDs are passed
-- only to have them in the caller's plan.
create or replace function dbw.log_exactly(op "char", subject anyelement, updated anyelement,
                                           rel oid, layouts oid, audit oid)
returns text language plpgsql volatile
${exact values}
as $$
declare
  layout text := case when op = '?' then concat(${tables of the plan})
                      when ${is stopped or sampled} is not true or not dbw.stops_recording()
                      then dbw.layout(case when false then subject end) end;
  image text;
  new_image text;
begin
  if layout is not null and pg_column_size(subject) + coalesce(pg_column_size(updated), 0) <= 65536 then
    image := textin(record_out(subject));
    new_image := textin(record_out(updated));
  elsif layout is null or dbw.stops_recording() then
    return null;
  else
    image := dbw.large_image(subject);
    new_image := case op when 'U' then dbw.large_image(updated) end;
  end if;
  ${log: image, new_image}
  return null;
end $$;

-- Called in a trigger's WHEN, which runs at once: the body of an AFTER trigger would run after the
-- application's own triggers. It returns false, so no event is queued either.
--
-- PL/pgSQL prepares each expression anew in each transaction, so there are few of them. The calls on
-- "case when false then subject end", a constant NULL of the table's type, are folded in the plan.
create or replace function dbw.capture(op "char", subject anyelement, updated anyelement default null)
returns boolean language plpgsql volatile security definer set search_path = pg_catalog, pg_temp as $$
declare
  -- Null if there is nothing left to write.
  layout text := case
    when ${is stopped or sampled}
         or pg_column_size(subject) + coalesce(pg_column_size(updated), 0) > 65536
         or dbw.depends_on(case when false then subject end, 'all')
         or (dbw.depends_on(case when false then subject end, 'datestyle')
             and not starts_with(current_setting('datestyle'), 'ISO'))
         or (dbw.depends_on(case when false then subject end, 'timezone')
             and current_setting('timezone') <> all ('{UTC,Etc/UTC}'))
         or (dbw.depends_on(case when false then subject end, 'intervalstyle')
             and current_setting('intervalstyle') <> 'postgres')
         or (dbw.depends_on(case when false then subject end, 'extra_float_digits')
             and current_setting('extra_float_digits') <> all ('{1,2,3}'))
         or (dbw.depends_on(case when false then subject end, 'bytea_output')
             and current_setting('bytea_output') <> 'hex')
      then dbw.log_exactly(op, subject, updated, ${tables of the plan})
    else dbw.layout(case when false then subject end) end;
begin
  -- A cast to text could run a user's function with the rights of dbw's owner; record_out cannot.
  ${log: textin(record_out(subject)), textin(record_out(updated))}
  return false;
end $$;

-- Like dbw.watched_root, which locks the root. The TRUNCATE of a partition would then wait for a
-- migration of the root, or deadlock with it. So where the snapshot is new, this reads pg_trigger.
create or replace function dbw.root_of_truncated(rel oid) returns oid
language plpgsql volatile as $$
begin
  if current_setting('transaction_isolation') not in ('read committed', 'read uncommitted') then
    return dbw.watched_root(rel);
  end if;
  return (select relid::oid from pg_partition_ancestors(rel) with ordinality as a (relid, depth)
          where relid <> rel
            and exists (select from pg_trigger where tgrelid = relid and tgname = 'dbw_truncate' offset 0)
          order by depth desc limit 1);
end $$;

-- TRUNCATE of a partitioned table fires for the root and then for each partition. The root notes
-- itself in dbw.truncating, and returns true so that dbw.fire clears the note afterwards.
create or replace function dbw.capture_truncate(rel regclass, as_partition boolean) returns boolean
language plpgsql volatile security definer set search_path = pg_catalog, pg_temp as $$
declare
  op "char" := 'T';
  layout text;
  root oid := dbw.root_of_truncated(rel);
  under_way oid[] := coalesce(nullif(current_setting('dbw.truncating', true), ''), '{}');
begin
  if not dbw.has_tables() or dbw.stops_recording() or (as_partition and (root is null or dbw.is_watched(rel)))
     or under_way && array(select relid::oid from pg_partition_ancestors(rel)) then
    return false;
  end if;
  layout := array[coalesce(root, rel::oid)::text] || dbw.names(rel) || text ''
            || coalesce(dbw.names(root), array[null, null]);
  ${log: null, null}
  perform dbw.link_truncation(rel);
  if not exists (select from pg_partition_tree(rel) where not isleaf) then
    return false;
  end if;
  return set_config('dbw.truncating', (under_way || rel::oid)::text, true) is not null;
end $$;

-- As its owner, since a writer may lack the right to call set_config.
create or replace function dbw.fire() returns trigger
language plpgsql security definer as $$
begin
  perform pg_catalog.set_config('dbw.truncating', '', true);
  return null;
end $$;
