-- Every table's definition, without expressions: to write one out, the server would wait for whoever
-- has locked its table.
set local search_path = pg_catalog, pg_temp;
set local jit = off;
select c.oid, n.nspname, c.relname, case when c.relispartition then pg_partition_root(c.oid)::oid end, c.relfilenode,
  array(select array[attnum::text, attname::text, format_type(atttypid, atttypmod), attnotnull::text, xmin::text,
                     concat_ws('/', attnotnull, atthasdef, attidentity, attstattarget, attacl, attname),
                     coalesce(substring(attoptions::text from 'pg_attver=\d+'), attnum::text)]
        from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum),
  array(select array[oid::text, conname::text] from pg_constraint
        where conrelid = c.oid and contype in ('p', 'u', 'f', 'c', 'x') and conparentid = 0
          and (conislocal or not c.relispartition) order by conname),
  array(select array[x.oid::text, x.relname::text] from pg_index, pg_class x
        where indrelid = c.oid and x.oid = indexrelid and indisvalid and not x.relispartition
          and not exists (select from pg_constraint
                          where conrelid = c.oid and conindid = indexrelid and contype in ('p', 'u', 'x'))
        order by x.relname)
from pg_class c join pg_namespace n on n.oid = c.relnamespace
where c.relkind in ('r', 'p') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
  and c.relname <> 'dbw_audit' and not (n.nspname = 'dbw' and c.relname ~ '^dbw_')
  and not ${filled by copy} and not ${is a work table}
order by c.oid
