set local check_function_bodies = off;
set local client_min_messages = warning;
-- The search path stays as it is, for the application's event triggers: see dbw.run_ddl.

do $$
begin
  perform pg_advisory_xact_lock(6578807, hashtext('installing')); -- as dbw.take_turn does
  if not exists (select from pg_namespace where nspname = 'dbw') then
    create schema dbw;
  elsif to_regclass('dbw.dbw_state') is null and to_regproc('dbw.format_version') is null then
    perform set_config('dbw.found_schema', 'true', true);
  end if;
  -- A member of the owner makes objects for the owner.
  perform set_config('role', pg_get_userbyid(nspowner), true) from pg_namespace
  where nspname = 'dbw' and pg_get_userbyid(nspowner) <> current_user;
  perform set_config('dbw.fresh', (to_regclass('dbw.dbw_state') is null)::text, true);
end $$;

create or replace function dbw.format_version() returns int language sql as 'select ${format version}';

-- An administrator may have made the schema for a role that may not. It must outlast a run of dbw's.
do $$
begin
  if current_setting('dbw.found_schema', true) = 'true' then
    comment on function dbw.format_version is 'The schema is older than dbw''s objects in it.';
  end if;
end $$;
