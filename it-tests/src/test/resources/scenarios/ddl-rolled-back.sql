-- Names from DDL that was rolled back do not stick, in either forced plan mode.

-- setup
create table t(id int primary key, a int);

-- action
set plan_cache_mode = force_generic_plan;
insert into t values (1, 1);
begin; alter table t rename a to b; insert into t values (2, 2); rollback;
insert into t values (3, 3);
set plan_cache_mode = force_custom_plan;
begin; savepoint s; alter table t drop a; insert into t values (4); rollback to s; insert into t values (5, 5); commit;

-- expect
-- {"after":{"id":1,"a":1}}
-- {"after":{"id":3,"a":3}}
-- {"after":{"id":5,"a":5}}

-- undo: restores
