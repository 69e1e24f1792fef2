select dbw.revoke_default_grants(true);

-- A WHEN condition runs with the writer's rights, and a new partition's triggers are made with its
-- creator's. Without USAGE on the schema, nobody can call these by name.
grant execute on function dbw.capture, dbw.capture_truncate, dbw.fire to public;

-- pg_dump reads sequences too, which a grant on all tables leaves out. This one holds no secret.
grant select on sequence dbw.dbw_stopped to public;

-- It runs DDL as its owner, under the caller's search path.
revoke execute on function dbw.trial from public;

select dbw.follow_row_security();

select dbw.recover(null, true) where current_setting('dbw.fresh') = 'true';

select dbw.verify();

-- The policy has no effect. pg_restore creates policies after all data and triggers, so without it
-- a restore may still be under way.
drop policy if exists complete on dbw.dbw_state;
create policy complete on dbw.dbw_state using (true);

-- The tables that are there now are not new.
select dbw.review_schema(true) where not exists (select from dbw.dbw_catalog);
