-- A row that a BEFORE trigger drops does not show. An update that changes nothing does.

-- setup
create table t(id int primary key, v int);
create function odd() returns trigger language plpgsql as
  $$ begin return case when new.id % 2 = 1 then new end; end $$;
create trigger odd before insert on t for each row execute function odd();

-- action
insert into t values (1, 0), (2, 0);
update t set v = v;

-- expect
-- {"op":"insert","after":{"id":1,"v":0}}
-- {"op":"update","changed":[]}

-- undo: restores
