-- COPY, writable CTEs, views, rules, and procedures that commit.

-- setup
create table t(id int primary key, v text);
create view shown as select * from t;
create table door(id int);
create rule redirect as on insert to door do instead insert into t values (new.id, 'rule');
create procedure twice() language plpgsql as
  $$ begin insert into t values (5, 'kept'); commit; insert into t values (6, 'lost'); rollback; end $$;

-- action
copy t from stdin;
1	a
2	\N
\.
with gone as (delete from t where id = 1 returning id) insert into t select id + 2, 'cte' from gone;
update shown set v = 'view' where id = 2;
insert into door values (4);
insert into t values (4, 'no') on conflict do nothing;
call twice();

-- expect
-- {"op":"insert","after":{"id":1,"v":"a"}}
-- {"op":"insert","after":{"id":2,"v":null}}
-- {"op":"delete","key":{"id":1}}
-- {"op":"insert","after":{"id":3,"v":"cte"}}
-- {"op":"update","table":"t","after":{"id":2,"v":"view"}}
-- {"op":"insert","table":"t","after":{"id":4,"v":"rule"}}
-- {"op":"insert","after":{"id":5,"v":"kept"}}

-- undo: restores
