-- Which tables have ever inherited from which. A parent's mask must hold for the stored rows of a
-- child that has since been dropped, or has stopped inheriting, and then the catalog no longer tells.

create table if not exists dbw.dbw_ancestor (
  child    text[], -- schema and name, like the next
  ancestor text[],
  primary key (child, ancestor)
);

create or replace function dbw.note_ancestors() returns void
language sql volatile set search_path = pg_catalog, pg_temp set jit = off as $$
  with recursive line (child, ancestor) as (
    select inhrelid, inhparent from pg_inherits, pg_class c
    where c.oid = inhrelid and relkind = 'r' and not relispartition and relpersistence <> 't'
    union select child, inhparent from line join pg_inherits on inhrelid = ancestor)
  insert into dbw.dbw_ancestor
  select * from (select dbw.names(child), dbw.names(ancestor) from line) named (child, ancestor)
  where child is not null and ancestor is not null order by 1, 2
  on conflict do nothing
$$;
