-- A publication of all tables does not stop dbw from updating and deleting in its own.

-- setup
create table t(id int primary key);
create publication everything for all tables;

-- action
insert into t values (1);
select dbw.advance();
insert into t values (2);
select dbw.advance(), dbw.delete_through(0);

-- expect
-- {"after":{"id":1}}
-- {"after":{"id":2}}

-- undo: restores
