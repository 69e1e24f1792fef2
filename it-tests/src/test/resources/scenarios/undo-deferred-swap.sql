-- Under a deferrable key, two rows share a key for a moment.

-- setup
create table t(id int primary key deferrable, v text unique deferrable);
insert into t values (1, 'a'), (2, 'b');

-- action
update t set id = 3 - id;

-- expect
-- {"after":{"id":2,"v":"a"}}
-- {"after":{"id":1,"v":"b"}}

-- undo: restores
