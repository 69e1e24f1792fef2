-- The foreign keys from and to some tables, or their partitions. to_jsonb reaches the columns
-- that are new in PostgreSQL 18.
with wanted as (
  select c.oid from unnest(?::text[], ?::text[]) w (schema, name), pg_namespace n, pg_class c
  where n.nspname = w.schema::name and c.relnamespace = n.oid and c.relname = w.name::name),
constraints as (
  select *, coalesce(pg_partition_root(conrelid), conrelid) as child,
         coalesce(pg_partition_root(confrelid), confrelid) as parent, to_jsonb(k) as newer
  from pg_constraint k where contype = 'f' and conparentid = 0)
select conname,
       (pg_identify_object_as_address('pg_class'::regclass, conrelid, 0)).object_names,
       (pg_identify_object_as_address('pg_class'::regclass, child, 0)).object_names,
       array(select attname::text from unnest(conkey) with ordinality k (number, place), pg_attribute
             where attrelid = conrelid and attnum = number order by place),
       (pg_identify_object_as_address('pg_class'::regclass, parent, 0)).object_names,
       array(select attname::text from unnest(confkey) with ordinality k (number, place), pg_attribute
             where attrelid = confrelid and attnum = number order by place),
       confdeltype in ('c', 'n', 'd'), confupdtype in ('c', 'n', 'd'), convalidated,
       newer @> '{"conperiod": true}', pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint'),
       array(select array[nspname::text, oprname::text]
             from unnest(conpfeqop) with ordinality k (operator, place), pg_operator o, pg_namespace n
             where o.oid = k.operator and n.oid = oprnamespace order by place)
from constraints
where (child in (select oid from wanted) or parent in (select oid from wanted))
  and not newer @> '{"conenforced": false}'
order by oid
