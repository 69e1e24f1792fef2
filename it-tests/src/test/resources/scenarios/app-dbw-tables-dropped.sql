-- A cleaner that drops dbw's tables does not break the application's writes.

-- setup
create table t(id int primary key);

-- action
insert into t values (1);
drop table dbw.dbw_audit;
insert into t values (2);
truncate t;

-- expect

-- undo: refuses gap
