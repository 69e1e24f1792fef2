-- TRUNCATE of a partitioned table shows once; of one partition, under that partition's name.

-- setup
create table t(id int) partition by list (id);
create table t1 partition of t for values in (1);
create table t2 partition of t for values in (2);
insert into t values (1), (2);

-- action
do $$ begin truncate t; truncate t1; end $$;

-- expect
-- {"op":"truncate","table":"t"}
-- {"op":"truncate","table":"t1"}

-- undo: restores
