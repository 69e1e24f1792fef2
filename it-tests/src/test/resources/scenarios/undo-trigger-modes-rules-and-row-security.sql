-- What undo switches off comes back in the mode that it had, on each partition.

-- setup
create table t(id int primary key, v int) partition by list (id);
create table t1 partition of t for values in (1);
create table t2 partition of t for values in (2);
create table kept(id int primary key);
insert into t values (1, 0), (2, 0);
create function bump() returns trigger language plpgsql as $$ begin new.v := new.v + 10; return new; end $$;
create trigger bump before update on t for each row execute function bump();
alter table t2 enable always trigger bump;
create rule never as on delete to kept do instead nothing;
alter table kept enable row level security, force row level security;
create policy write_only on kept for insert with check (true);

-- action
update t set v = 1;
insert into kept values (1);

-- expect
-- {"after":{"id":1,"v":11}}
-- {"after":{"id":2,"v":11}}
-- {"table":"kept"}

-- undo: restores
