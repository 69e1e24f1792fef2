-- The state of schema dbw, from the catalog alone: this role may have no rights on it.
with expected (relations, functions) as (select ?::text[], ?::text[]),
space as (select * from pg_namespace where nspname = 'dbw'),
relation as (
  select c.* from pg_class c, space, expected where relnamespace = space.oid and relname = any (relations)),
routine as (
  select p.* from pg_proc p, space, expected where pronamespace = space.oid and proname = any (functions)),
complete as (select from pg_policy where polrelid in (select oid from relation where relname = 'dbw_state'))
select
  exists (select from relation) or exists (select from routine where proname = 'format_version') as present,
  (select pg_has_role(nspowner, 'usage') from space) as member,
  (select nspowner::regrole::text from space) as owner,
  quote_ident(current_user) as me,
  (select substring(prosrc from '\d+')::int from routine where proname = 'format_version') as version,
  exists (select from complete)
    and (select count(*) from relation where relpersistence = 'p') = cardinality(relations)
    and (select count(*) from routine) = cardinality(functions)
    and not exists (select from routine
                    where proname ~ '^(capture|fire)' and not has_function_privilege('public', oid, 'execute'))
    as sound,
  (select format('session %s (%s)', pid, application_name) from pg_stat_activity
   where exists (select from space) and not exists (select from complete)
     and datname = current_database() and application_name in ('pg_restore', 'psql')
     and (state is distinct from 'idle' or state_change > now() - interval '1 s')
   limit 1) as restorer
from expected
