-- MERGE is inserts, updates and deletes, also across partitions.
-- needs: 15

-- setup
create table t(id int primary key, v int) partition by range (id);
create table t1 partition of t for values from (0) to (10);
create table t2 partition of t default;
insert into t values (1, 0), (2, 0), (3, 0);

-- action
merge into t using (values (1)) s (id) on t.id = s.id when matched then update set v = 1;
merge into t using (values (2)) s (id) on t.id = s.id when matched then delete;
merge into t using (values (3)) s (id) on t.id = s.id when matched then update set id = 13;

-- expect
-- {"op":"update","after":{"id":1,"v":1}}
-- {"op":"delete","key":{"id":2}}
-- {"op":"delete","key":{"id":3}}
-- {"op":"insert","key":{"id":13}}

-- undo: restores
