-- Columns and tables that trade names keep their own values. A dropped domain stays a number.

-- setup
create domain price as numeric not null;
create table t(id int primary key, a price, b text);
create table u(id int primary key);

-- action
insert into t values (1, 1.50, 'b');
alter table t rename a to x; alter table t rename b to a; alter table t rename x to b;
alter table t rename to y; alter table u rename to t; alter table y rename to u;
insert into u values (2, 2.50, 'a');
insert into t values (3);
drop domain price cascade;

-- expect
-- {"table":"t","after":{"id":1,"a":1.50,"b":"b"}}
-- {"table":"u","after":{"id":2,"b":2.50,"a":"a"}}
-- {"table":"t","after":{"id":3}}

-- undo: refuses renamed column
