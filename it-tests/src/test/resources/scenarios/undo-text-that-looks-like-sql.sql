-- Values and names stay text inside a script.

-- setup
create table "$dbw$ :x \"(step text primary key, exact text, r text, t text, "a
b" text);
insert into "$dbw$ :x \" values ('$dbw$; drop table t; --', E'\\'' % %s {fn x} ?', E'\x1b[2J\u202e', '${steps}', ':var');

-- action
update "$dbw$ :x \" set exact = 'e', r = null, t = 't', "a
b" = 'ab';
delete from "$dbw$ :x \";

-- expect
-- {"op":"update"}
-- {"op":"delete"}

-- undo: restores
