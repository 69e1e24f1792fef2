-- A column that would round the old value.

-- setup
create table t(id int primary key, n numeric(5, 2));
insert into t values (1, 1.25);

-- action
delete from t;
alter table t alter n type numeric(5, 1);

-- expect
-- {"before":{"id":1,"n":1.25}}

-- undo: refuses converted column n
