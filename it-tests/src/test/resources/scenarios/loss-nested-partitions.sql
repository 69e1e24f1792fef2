-- A row that moves between partitions is one delete and one insert, also when it is referred to.

-- setup
create table t(id int primary key, v int) partition by range (id);
create table t1 partition of t for values from (0) to (10);
create table t2 partition of t for values from (10) to (30) partition by range (id);
create table t21 partition of t2 for values from (10) to (20);
create table t22 partition of t2 default;
create table c(id int primary key, t int references t);
insert into t values (1, 0);

-- action
update t set id = 11;
update t2 set id = 21;
update t22 set v = 1;
insert into c values (1, 21);

-- expect
-- {"op":"delete","table":"t","before":{"id":1,"v":0}}
-- {"op":"insert","table":"t","after":{"id":11,"v":0}}
-- {"op":"delete","table":"t"}
-- {"op":"insert","table":"t","after":{"id":21,"v":0}}
-- {"op":"update","table":"t","changed":["v"]}
-- {"op":"insert","table":"c"}

-- undo: restores
