-- An always-generated identity cannot be set back.

-- setup
create table t(id int generated always as identity primary key);
insert into t default values;

-- action
update t set id = default;

-- expect
-- {"after":{"id":2}}

-- undo: refuses always-generated identity
