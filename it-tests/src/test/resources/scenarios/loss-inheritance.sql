-- A child's rows show under the child, with its own columns. So do odd tables.

-- setup
create table parent(id int primary key, v int);
create table child(extra text) inherits (parent);
create table bare();
create unlogged table quick(a text);
insert into parent values (1, 0);
insert into child values (1, 0, 'x');

-- action
update parent set v = 1;
insert into bare default values;
insert into quick values (null), ('');

-- expect
-- {"table":"parent","after":{"id":1,"v":1}}
-- {"table":"child","key":null,"after":{"id":1,"v":1,"extra":"x"}}
-- {"table":"bare","after":{}}
-- {"table":"quick","after":{"a":null}}
-- {"table":"quick","after":{"a":""}}

-- undo: restores
