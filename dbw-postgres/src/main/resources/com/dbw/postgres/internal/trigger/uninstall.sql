-- By name and without CASCADE: whatever else lives in the schema, or depends on it, is not dbw's.
drop function if exists ${retired functions};
drop function if exists ${functions};
drop table if exists ${tables};
drop sequence if exists dbw.dbw_stopped;
do $$
begin
  drop schema if exists dbw;
exception when dependent_objects_still_exist then
  null;
end $$;
