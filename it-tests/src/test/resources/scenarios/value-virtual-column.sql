-- A virtual column has its value.
-- needs: 18

-- setup
create table t(id int primary key, v int, g int generated always as (v * 2) virtual);
insert into t values (1, 1);

-- action
update t set v = 2;
delete from t;

-- expect
-- {"before":{"id":1,"v":1,"g":2},"after":{"id":1,"v":2,"g":4}}
-- {"op":"delete"}

-- undo: restores
