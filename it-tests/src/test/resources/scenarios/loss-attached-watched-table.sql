-- A watched table that becomes a partition shows once, and under its own name when it leaves.

-- setup
create table t(id int primary key) partition by range (id);
create table own(id int primary key);

-- action
insert into own values (1);
alter table t attach partition own for values from (0) to (9);
insert into t values (2);
insert into own values (3);
truncate own;
alter table t detach partition own;
insert into own values (4);

-- expect
-- {"op":"insert","table":"own"}
-- {"op":"insert","table":"t","after":{"id":2}}
-- {"op":"insert","table":"t","after":{"id":3}}
-- {"op":"truncate","table":"own"}
-- {"op":"insert","table":"own","after":{"id":4}}

-- undo: refuses changed since
