-- Finding out that a table's triggers have been off, and from when.
--
-- Someone may disable a trigger, write, and enable it again while no dbw looks. Both commands write
-- a new version of its row in pg_trigger, so dbw keeps each row's xmin in dbw_trigger and compares.
-- VACUUM FULL, freezing and renaming a table leave that xmin as it is.

-- Records a table's triggers as working, with their present xmin, unless they are recorded already.
create or replace function dbw.record_triggers(subject oid) returns void
language plpgsql volatile as $$
begin
  insert into dbw.dbw_trigger
  select subject, dbw.server(), t.oid, m, t.xmin::text::bigint
  from dbw.members(subject) m, lateral (
    select oid, xmin from pg_trigger where tgrelid = m and tgfoid = 'dbw.fire'::regproc offset 0) t
  on conflict do nothing;
end $$;

create or replace function dbw.is_recorded(subject oid) returns boolean
language plpgsql stable as $$
begin
  return exists (select from dbw.dbw_trigger where (rel, server) = (subject, dbw.server()));
end $$;

-- Returns those of the given tables on which a trigger was altered or dropped since it was recorded.
create or replace function dbw.altered(rels oid[]) returns setof oid
language plpgsql stable set search_path = pg_catalog, pg_temp
${index plans}
as $$
begin
  return query
  select r.rel from dbw.dbw_trigger r
  where r.rel = any (rels) and r.server = dbw.server()
    and case when (select xmin::text::bigint from pg_trigger where oid = r.trigger) = r.version then false
             else r.member in (select dbw.members(r.rel)) end -- a lost partition has a gap of its own
  union
  -- A new partition's triggers have no record yet. Their rows in pg_depend have the xmin of their creation.
  select c.oid
  from pg_class c, dbw.members(c.oid) m, lateral (
    select oid, xmin from pg_trigger
    where tgrelid = m and tgfoid = 'dbw.fire'::regproc and tgparentid <> 0 offset 0) t
  where c.oid = any (rels) and c.relkind = 'p'
    and case when exists (select from dbw.dbw_trigger r
                          where (r.rel, r.server, r.trigger) = (c.oid, dbw.server(), t.oid)) then false
             else dbw.is_recorded(c.oid)
                  and not exists (select from pg_depend d
                                  where (d.classid, d.objid) = ('pg_trigger'::regclass, t.oid) and d.xmin = t.xmin) end;
end $$;

-- The number of the last operation up to which a table's writes are known to be complete.
create or replace function dbw.last_verified(subject oid) returns bigint
language plpgsql volatile as $$
declare
  no bigint;
begin
  perform dbw.number_all();
  select coalesce((select min(verified_no) from dbw.dbw_watched where rel = subject),
                  (select min(tx_first) - 1 from dbw.dbw_chunk
                   where server = dbw.server() and not pg_visible_in_snapshot(tx::text::xid8, s.verified)),
                  s.last_no)
  into no from dbw.dbw_state s
  where s.verified is not null and dbw.is_intact(s) and dbw.is_recorded(subject);
  return coalesce(no, 0);
end $$;

-- Notes that the transactions which have finished by now wrote with working triggers, so that a gap
-- found later does not reach back over them. A table whose triggers were altered keeps its earlier
-- point. It writes only if there are new records, since each write wakes every reader.
create or replace function dbw.verify() returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
declare
  state dbw.dbw_state := (select s from dbw.dbw_state s);
  now pg_snapshot := pg_current_snapshot(); -- taken first: the catalog, read later, shows all DDL in it
  rels oid[];
  trigger_version text;
begin
  if not dbw.is_intact(state) or (state.verified is not null and not dbw.has_new_records(state.verified, now)) then
    return;
  end if;
  -- As in dbw.catalog_version. Going through the triggers one by one costs ten times as much.
  trigger_version := (select concat(count(*), '/', count(*) * age('3'::xid) - sum(age(xmin))) from pg_trigger);
  if state.verified is not null and trigger_version = (select triggers from dbw.dbw_catalog) then
    update dbw.dbw_state set verified = now where one;
    return;
  end if;
  rels := array(select distinct rel from dbw.dbw_watched where verified_no is null);
  update dbw.dbw_watched w set verified_no = a.no
  from (select rel, dbw.last_verified(rel) from dbw.altered(rels) rel) a (rel, no) where w.rel = a.rel;
  if state.verified is null then -- after an upgrade of schema dbw, or of the server
    perform dbw.record_triggers(r) from unnest(rels) r where not dbw.is_recorded(r) and dbw.is_captured(r);
  end if;
  update dbw.dbw_state set verified = now where one;
  update dbw.dbw_catalog set triggers = trigger_version where one;
end $$;

-- The gaps that were found after an operation, but may have begun before it. Say a trigger was disabled
-- after No. 10 and dbw noticed after No. 20: the transaction of No. 15 may lack a write. These are
-- the stored gaps, and one for each watched table that no dbw has repaired yet.
create or replace function dbw.gaps_reaching_back_to(no bigint)
returns table (id uuid, after_no bigint, at timestamptz, schema_name text, table_name text, message text, cause text)
language sql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
  select id, after_no, at, schema_name, table_name, message, cause from dbw.dbw_gap where from_no < no and no <= after_no
  union all
  select gen_random_uuid(), 9223372036854775807, clock_timestamp(), name[1], name[2], dbw.trigger_gap_message(oid, ''),
         'TRIGGERS_OFF'
  from pg_class, dbw.names(oid) name
  where relkind in ('r', 'p') and not relispartition
    and (oid in (select rel from dbw.dbw_trigger where server = dbw.server())
         or (oid, name) in (select rel, array[schema_name, table_name] from dbw.dbw_watched)
         or oid in (select tgrelid from pg_trigger where tgname = 'dbw_truncate')) -- after a restore
    and case when oid in (select dbw.altered(array(select rel from dbw.dbw_watched))) or not dbw.is_captured(oid)
             then dbw.last_verified(oid) < no end
$$;
