-- Why dbw must not install itself here, or the empty string.
select case
  when n.oid is null and not has_database_privilege(current_database(), 'create') then
    format('Role %1$I may not create schema dbw. Ask for: GRANT CREATE ON DATABASE %2$I TO %1$I;',
           current_user, current_database())
  when not pg_has_role(n.nspowner, 'usage') then
    format('Schema dbw belongs to role %1$s. Ask for: GRANT %1$s TO %2$I;', n.nspowner::regrole, current_user)
  when exists (select from pg_class where relnamespace = n.oid)
       and not exists (select from pg_class where relnamespace = n.oid and relname like 'dbw\_%') then
    'Schema dbw holds tables that are not dbw''s, and dbw would close it to other roles. '
    'Move them to another schema, or rename this one.'
  when n.oid is null and current_user = 'dbw' and current_setting('search_path') like '%$user%'
       and exists (select from pg_tables where tableowner = current_user) then
    'The tables that role dbw creates would land in schema dbw, which has its name. '
    'Prevent that first: ALTER ROLE dbw SET search_path = public;'
  when n.oid is null and exists (select from pg_publication where puballtables)
       and exists (select from pg_replication_slots
                   where database = current_database() and plugin = 'pgoutput' and not temporary) then
    'This database publishes all tables, so it would publish dbw''s too, and a subscriber that lacks '
    'them stops replicating. Use --capture logical. Or, if no subscriber is PostgreSQL or each has '
    'dbw''s tables, allow it with: CREATE SCHEMA dbw;'
  else '' end
from (select) one left join pg_namespace n on n.nspname = 'dbw'
