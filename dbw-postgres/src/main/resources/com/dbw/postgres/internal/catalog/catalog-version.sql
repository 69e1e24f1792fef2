-- Changes with every DDL, since each new version of a catalog row has a new xmin.
select string_agg(concat(size, '/', total), ' ') from (
  select count(*), sum(xmin::text::bigint) from pg_attribute where attrelid >= 16384 and attnum > 0
  union all select count(*), sum(xmin::text::bigint) from pg_class where oid >= 16384
  union all select count(*), sum(xmin::text::bigint) from pg_index where indexrelid >= 16384
  union all select count(*), sum(xmin::text::bigint) from pg_constraint where oid >= 16384
  union all select count(*), sum(xmin::text::bigint) from pg_namespace) catalog (size, total)
