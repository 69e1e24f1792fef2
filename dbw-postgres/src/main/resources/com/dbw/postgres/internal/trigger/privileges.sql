-- Who may read the history. A grant that someone has made on dbw's objects stays, as a backup role
-- needs it. What nobody has decided for them does not.

-- Revokes what the database's default privileges have granted: on the objects that this transaction
-- has created, or on all of them. Defaults that were set for schema dbw itself were meant for them.
create or replace function dbw.revoke_default_grants(only_new boolean) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
declare
  statement text;
begin
  for statement in
    select distinct format('revoke all on %s from %s cascade', o.name,
                           case g.grantee when 0 then 'public' else g.grantee::regrole::text end)
    from (select 'schema dbw', 'n'::"char", nspacl, nspowner, xmin from pg_namespace where nspname = 'dbw'
          union all
          -- Its link to the schema is written once, when a table is created.
          select 'table ' || c.oid::regclass, relkind, relacl, relowner, d.xmin from pg_class c, pg_depend d
          where relnamespace = 'dbw'::regnamespace and relname like 'dbw\_%'
            and (d.classid, d.objid, d.refclassid) = ('pg_class'::regclass, c.oid, 'pg_namespace'::regclass)
         ) o (name, kind, acl, owner, creator),
         aclexplode(o.acl) g
    where g.grantee <> o.owner and (not only_new or age(creator) <= 0)
      and (select bool_and(defaclnamespace = 0) from pg_default_acl, aclexplode(defaclacl) d
           where defaclobjtype = o.kind and d.grantee = g.grantee and defaclnamespace in (0, 'dbw'::regnamespace))
  loop
    execute statement;
  end loop;
end $$;

-- A role that may read every table, as pg_read_all_data may, would find in the history the rows that
-- row security hides from it. So once a watched table has row security, the tables of rows get it too,
-- without a policy. No sooner, since it makes pg_dump fail for such a role, as the watched table does.
create or replace function dbw.follow_row_security() returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
declare
  rel regclass;
begin
  for rel in
    select oid from pg_class
    where oid in ('dbw.dbw_audit'::regclass, 'dbw.dbw_truncated_rows'::regclass, 'dbw.dbw_segment'::regclass)
      and not relrowsecurity
      and exists (select from pg_class t
                  where t.relrowsecurity
                    and case when exists (select from dbw.dbw_watched)
                             then t.oid in (select w.rel from dbw.dbw_watched w)
                             else t.relnamespace <> 'dbw'::regnamespace end) -- it may be about to be watched
  loop
    begin
      execute format('lock table %s nowait', rel); -- to wait would hold up every writer
      perform dbw.run_ddl(format('alter table %s enable row level security', rel));
    exception when lock_not_available then
      null; -- the next look tries again
    end;
  end loop;
end $$;
