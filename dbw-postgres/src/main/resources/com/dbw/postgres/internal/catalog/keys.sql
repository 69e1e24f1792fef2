-- One table's foreign keys, and a row without a parent for its generated columns and its schema's
-- sequences. A key that refers to a partitioned table has a constraint for each partition too, which
-- DISTINCT folds into one.
with wanted as (
  select c.oid, relnamespace from pg_namespace n, pg_class c
  where n.nspname = ?::name and c.relnamespace = n.oid and c.relname = ?::name)
select distinct
       array(select attname::text from unnest(conkey) with ordinality k (number, place), pg_attribute
             where attrelid = conrelid and attnum = number order by place),
       (pg_identify_object_as_address('pg_class'::regclass,
                                      coalesce(pg_partition_root(confrelid), confrelid), 0)).object_names,
       array(select attname::text from unnest(confkey) with ordinality k (number, place), pg_attribute
             where attrelid = confrelid and attnum = number order by place),
       false
from pg_constraint where contype = 'f' and conrelid = (select oid from wanted)
union all
select array(select attname::text from pg_attribute a
             where attrelid = (select oid from wanted) and attnum > 0 and not attisdropped
               and (attidentity <> ''
                    or exists (select from pg_attrdef d, pg_depend, pg_sequence
                               where adrelid = attrelid and adnum = attnum
                                 and classid = 'pg_attrdef'::regclass and objid = d.oid
                                 and refclassid = 'pg_class'::regclass and refobjid = seqrelid))
             order by attnum),
       '{}', '{}',
       exists (select from pg_sequence, pg_class s
               where s.oid = seqrelid and s.relnamespace = (select relnamespace from wanted)
                 and not exists (select from pg_depend
                                 where classid = 'pg_class'::regclass and objid = s.oid and deptype = 'i')
                 and not exists (select from pg_depend
                                 where refclassid = 'pg_class'::regclass and refobjid = s.oid
                                   and classid = 'pg_attrdef'::regclass))
order by 1, 2, 3
