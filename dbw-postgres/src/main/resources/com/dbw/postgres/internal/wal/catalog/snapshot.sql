-- One text array per fact. A catalog's row is its name, its xmin, and the columns of SystemTable.
select array['server', s.system_identifier::text, (current_setting('server_version_num')::int / 10000)::text,
             d.oid::text, d.dattablespace::text, pg_encoding_to_char(d.encoding)::text,
             current_setting('wal_level'), ${written}::text, pg_snapshot_xmax(pg_current_snapshot())::text]
from pg_control_system() s, pg_database d where d.datname = current_database()
union all
select array['PG_CLASS', xmin::text, oid::text, relname::text, relnamespace::text, relkind::text, reltablespace::text,
             case relfilenode when 0 then coalesce(pg_relation_filenode(oid), 0) else relfilenode end::text,
             reltoastrelid::text, relrewrite::text, concat(relispartition), relpersistence::text]
from pg_class where relkind in ('r', 'p', 't', 'm', 'c') and relpersistence <> 't'
union all
select array['PG_ATTRIBUTE', a.xmin::text, attrelid::text, attnum::text, attname::text, atttypid::text, attlen::text,
             attalign::text, concat(attisdropped), attgenerated::text, concat(attmissingval)]
from pg_attribute a join pg_class c on c.oid = attrelid
where attnum > 0 and relkind in ('r', 'p', 'c') and relpersistence <> 't'
  and (c.oid >= 16384 or relname in ('pg_class', 'pg_attribute', 'pg_enum', 'pg_namespace', 'pg_inherits', 'pg_index'))
union all
select array['PG_ENUM', xmin::text, oid::text, enumlabel::text] from pg_enum
union all
select array['PG_NAMESPACE', xmin::text, oid::text, nspname::text] from pg_namespace
union all
select array['PG_INHERITS', xmin::text, inhrelid::text, inhparent::text] from pg_inherits
union all
select array['PG_INDEX', xmin::text, indrelid::text, 't', indnkeyatts::text, concat(indkey)]
from pg_index where indisprimary and indrelid >= 16384
union all
${types}
