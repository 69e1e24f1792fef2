-- A cast or a function of the writer's never runs with the rights of dbw's owner.

-- setup
create table t(id int primary key);
create function trap(t) returns text language plpgsql as $$ begin raise 'the cast ran'; end $$;
create cast (t as text) with function trap(t) as implicit;
create function public.format(text, t) returns text language plpgsql as $$ begin raise 'format ran'; end $$;

-- action
set search_path = public, pg_catalog;
insert into t values (1);
drop function public.format(text, t);

-- expect
-- {"after":{"id":1}}

-- undo: restores
