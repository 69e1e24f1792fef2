-- No form of migration meets a pending trigger event, or a dependency on a column.

-- setup
create type mood as enum ('ok');
create table t(id int primary key, a int, m mood);

-- action
begin;
insert into t values (1, 1, 'ok');
alter table t alter a type bigint, alter a set not null;
create index on t (a);
alter type mood rename to feeling;
alter table t drop constraint t_pkey, add primary key (a, id);
update t set a = 2;
commit;
create table copy (like t including all);
vacuum full t;
cluster t using t_pkey;
alter table t set unlogged;
create schema elsewhere;
alter table t set schema elsewhere;
alter schema elsewhere rename to moved;
delete from moved.t;

-- expect
-- {"op":"insert","key":{"id":1}}
-- {"op":"update","key":{"a":2,"id":1}}
-- {"op":"delete","schema":"moved","before":{"id":1,"a":2,"m":"ok"}}

-- undo: refuses
