-- The tables, views and functions that a statement with these words can mean: those on the search
-- path, and those whose schema is among the words. Every role may read all that this asks for.
with words as (select unnest(?::text[]) as word),
     schemas as (select oid from pg_catalog.pg_namespace where lower(nspname::text collate "default") in (table words))
select c.relkind::text as kind, c.relname as name,
       array(select attname::text from pg_catalog.pg_attribute
             where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum),
       array(with recursive
               up (oid) as (select c.oid union select inhparent from pg_catalog.pg_inherits, up where inhrelid = oid),
               down (oid) as (select c.oid union select inhrelid from pg_catalog.pg_inherits, down where inhparent = oid)
             select (select k.relname::text from pg_catalog.pg_class k where k.oid = related.oid)
             from (table up union table down) related where related.oid <> c.oid),
       case when c.relkind in ('v', 'm') then pg_catalog.pg_get_viewdef(c.oid) end as source,
       false as opaque
from pg_catalog.pg_class c
where c.relkind in ('r', 'p', 'f', 'v', 'm') and lower(c.relname::text collate "default") in (table words)
  and (c.relnamespace in (table schemas) or pg_catalog.pg_table_is_visible(c.oid))
union all
select 'function', p.proname, '{}', '{}', coalesce(pg_catalog.pg_get_functiondef(p.oid), ''),
       l.lanname not in ('sql', 'plpgsql') or p.prosrc ~* '\mexecute\M'
from pg_catalog.pg_proc p join pg_catalog.pg_language l on l.oid = p.prolang
-- Of the compiled functions, only those count that run SQL which they are given as text.
where case when l.lanname in ('internal', 'c')
           then p.proname ~ '^(dblink|crosstab|connectby|xpath_table|ts_stat$|(query|cursor|table|schema|database)_to_xml)'
           else p.pronamespace <> 'pg_catalog'::regnamespace end
  and lower(p.proname::text collate "default") in (table words)
  and (p.pronamespace in (table schemas) or pg_catalog.pg_function_is_visible(p.oid))
order by 2, 1, 5, 3
