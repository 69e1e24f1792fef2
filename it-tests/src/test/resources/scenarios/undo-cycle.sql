-- Rows that refer to each other, or to themselves.

-- setup
create table a(id int primary key, b int not null, me int references a on delete cascade on update cascade);
create table b(id int primary key, a int not null references a on delete cascade);
with x as (insert into a values (1, 1, 1)) insert into b values (1, 1);
alter table a add constraint to_b foreign key (b) references b on delete cascade;
comment on constraint to_b on a is 'it''s a cycle';

-- action
delete from a;
with x as (insert into a values (2, 2, 2)) insert into b values (2, 2);

-- expect
-- {"op":"delete","table":"a"}
-- {"op":"delete","table":"b"}
-- {"op":"insert","table":"b"}
-- {"op":"insert","table":"a"}

-- undo: restores
