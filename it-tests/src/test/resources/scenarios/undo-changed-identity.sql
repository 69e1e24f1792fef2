-- No UPDATE can set an always-generated identity back, so the row is deleted and inserted.

-- setup
create table t(id int generated always as identity primary key);
insert into t default values;

-- action
update t set id = default;

-- expect
-- {"after":{"id":2}}

-- undo: restores
