-- By name and without CASCADE: whatever else lives in the schema, or depends on it, is not dbw's.
select set_config('dbw.keeps_schema', (${keeps found schema} and exists (
  select from pg_catalog.pg_description d, pg_catalog.pg_proc p, pg_catalog.pg_namespace n
  where (d.classoid, d.objoid) = (p.tableoid, p.oid) and p.proname = 'format_version'
    and n.oid = p.pronamespace and n.nspname = 'dbw'))::text, true); -- see schema.sql
drop function if exists dbw.takes_rows cascade; -- but for the constraints of dbw's tables
drop function if exists ${retired functions};
drop function if exists ${functions};
drop table if exists ${tables};
drop sequence if exists dbw.dbw_stopped;
do $$
begin
  if current_setting('dbw.keeps_schema') = 'false' then
    drop schema if exists dbw;
  end if;
exception when dependent_objects_still_exist then
  null;
end $$;
