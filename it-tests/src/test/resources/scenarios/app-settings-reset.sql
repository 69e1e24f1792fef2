-- Resetting the session in the middle of a transaction loses nothing.

-- setup
create table t(id int primary key);

-- action
begin;
set local dbw.tag = 'first';
insert into t values (1);
reset all;
discard plans;
set local dbw.tag = 'checkout';
insert into t values (2);
commit;
discard all;
insert into t values (3);

-- expect
-- {"after":{"id":1},"tag":"checkout"}
-- {"after":{"id":2},"tag":"checkout"}
-- {"after":{"id":3},"tag":null}

-- undo: restores
