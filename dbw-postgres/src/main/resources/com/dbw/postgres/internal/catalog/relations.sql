-- With this search path, every type that is not built in is named with its schema.
set local search_path = pg_catalog, pg_temp;
set local jit = off;
with recursive
named (oid) as (${named}),
up (oid) as (table named union select inhparent from pg_inherits join up on inhrelid = up.oid),
down (oid) as (table named union select inhrelid from pg_inherits join down on inhparent = down.oid)
select c.oid, n.nspname, c.relname, c.relkind, c.relispartition,
  array(select inhparent::text from pg_inherits where inhrelid = c.oid order by inhseqno),
  c.relowner::regrole::text,
  pg_has_role(c.relowner, 'usage') and has_schema_privilege(n.oid, 'usage'),
  array(select array[attnum::text, attname::text, atttypid::text, format_type(atttypid, -1),
                     case when atttypid < 10000 then atttypid::regtype::text -- built in, so no domain
                          else (with recursive chain as (
                                  select oid, typbasetype from pg_type where oid = atttypid
                                  union all
                                  select t.oid, t.typbasetype from pg_type t, chain where t.oid = chain.typbasetype)
                                select oid::regtype::text from chain where typbasetype = 0) end,
                     attgenerated::text, attidentity::text]
        from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum),
  k.conkey::text[], k.condeferrable,
  ${filled by copy}, ${of a tool}
from pg_class c
  join pg_namespace n on n.oid = c.relnamespace
  left join pg_constraint k on k.conrelid = c.oid and k.contype = 'p'
where c.relkind in ('r', 'p', 'v', 'm', 'f') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
  -- The original Dbw keeps a table dbw_audit beside the application's.
  and c.relname <> 'dbw_audit' and not (n.nspname = 'dbw' and c.relname ~ '^dbw_')
  and ${wanted}
order by n.nspname, c.relname
