-- Default privileges may have granted anything to anyone.
do $$
declare
  statement text;
begin
  for statement in
    select distinct format('revoke all on %s from %s cascade', o.name,
                           case g.grantee when 0 then 'public' else g.grantee::regrole::text end)
    from (select 'schema dbw', nspacl, nspowner from pg_namespace where nspname = 'dbw'
          union all
          select 'table ' || oid::regclass, relacl, relowner from pg_class
          where relnamespace = 'dbw'::regnamespace and relname like 'dbw\_%') o (name, acl, owner),
         aclexplode(o.acl) g
    where g.grantee <> o.owner
  loop
    execute statement;
  end loop;
end $$;

-- A WHEN condition runs with the writer's rights, and a new partition's triggers are made with its
-- creator's. Without USAGE on the schema, nobody can call these by name.
grant execute on function dbw.capture, dbw.capture_truncate, dbw.fire to public;

select dbw.recover(null, true) where current_setting('dbw.fresh') = 'true';

select dbw.verify();

-- The policy has no effect. pg_restore creates policies after all data and triggers, so without it
-- a restore may still be under way.
drop policy if exists complete on dbw.dbw_state;
create policy complete on dbw.dbw_state using (true);

-- The tables that are there now are not new.
select dbw.review_schema(true) where not exists (select from dbw.dbw_catalog);
