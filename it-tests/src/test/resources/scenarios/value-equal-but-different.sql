-- Values that compare as equal are still changes.

-- setup
create table t(n numeric, i interval, c text, f float8);
insert into t values (1.0, '1 day', 'a', 0), (1.00, '24 hours', 'a', 0);

-- action
update t set n = 1.000, i = '1440 minutes', f = '-0' where n::text = '1.0';

-- expect
-- {"after":{"n":1.000,"i":"24:00:00","c":"a","f":-0},"changed":["n","i","f"]}

-- undo: restores
