-- Some tables, with what must be switched off in them. A partitioned table's trigger comes before
-- its copies, since switching it switches them too. A copy is listed if its own mode differs.
select w.schema, w.name, c.relkind = 'p',
  array(select array[attname::text, format_type(atttypid, -1),
                     (with recursive d as (
                        select oid, typbasetype from pg_type where oid = atttypid
                        union all
                        select t.oid, t.typbasetype from pg_type t, d where t.oid = d.typbasetype)
                      select oid::regtype::text from d where typbasetype = 0),
                     attgenerated::text, attidentity::text,
                     (with recursive d as ( -- down through domains and arrays
                        select oid, typname, typbasetype, typelem from pg_type where oid = atttypid
                        union all
                        select t.oid, t.typname, t.typbasetype, t.typelem from pg_type t, d
                        where t.oid = coalesce(nullif(d.typbasetype, 0), d.typelem) and d.typname <> 'oidvector')
                      select case when not bool_or(oid = 'oid'::regtype) then null
                                  when bool_or(typname = 'lo') or exists (
                                    select from pg_trigger where tgrelid = rel and tgfoid::regproc::text like '%.lo_manage'
                                      and tgargs = convert_to(attname, getdatabaseencoding()) || decode('00', 'hex'))
                                  then 'lo' else 'oid' end from d)]
        from pg_attribute where attrelid = rel and attnum > 0 and not attisdropped order by attnum),
  array(select attname::text from pg_constraint, pg_attribute
        where conrelid = rel and contype = 'p' and not condeferrable
          and attrelid = rel and attnum = any (conkey) order by attnum),
  array(select (pg_identify_object_as_address('pg_class'::regclass, m.oid, 0)).object_names || s.facts
        from (select rel, 0 union select relid, level from pg_partition_tree(rel)) m (oid, level), lateral (
          select array['TRIGGER', t.tgname::text, t.tgenabled::text,
                       concat_ws(' ', case when t.tgtype & 4 > 0 then 'INSERT' end,
                                 case when t.tgtype & 8 > 0 then 'DELETE' end,
                                 case when t.tgtype & 16 > 0 then 'UPDATE' end,
                                 case when t.tgtype & 32 > 0 then 'TRUNCATE' end),
                       case when t.tgtype & 1 > 0 then 'ROW' else 'STATEMENT' end]
          from pg_trigger t join pg_proc f on f.oid = t.tgfoid left join pg_trigger up on up.oid = t.tgparentid
          where t.tgrelid = m.oid and t.tgenabled <> coalesce(up.tgenabled, 'D')
            and (not t.tgisinternal or f.pronamespace <> 'pg_catalog'::regnamespace)
            and not (f.proname = 'fire' and f.pronamespace::regnamespace::text = 'dbw')
          union all
          select array['RULE', rulename::text, ev_enabled::text,
                       case ev_type when '2' then 'UPDATE' when '3' then 'INSERT' else 'DELETE' end, 'STATEMENT']
          from pg_rewrite where ev_class = m.oid and ev_enabled <> 'D'
          union all
          select array['', '', '', '', ''] where m.oid = rel and row_security_active(rel) and c.relforcerowsecurity
        ) s (facts)
        order by m.level, m.oid, s.facts),
  ${signature},
  array(select array[indexrelid::text, attname::text,
                     (attnum = any (keys) and not indisexclusion
                      and (attnotnull or pg_get_indexdef(indexrelid) not like '%NULLS NOT DISTINCT%'))::text]
        from pg_index, lateral (select (indkey::int2[])[0:indnkeyatts - 1]) k (keys), pg_attribute
        where indrelid = any (array(select rel union select relid from pg_partition_tree(rel)))
          and (indisunique or indisexclusion) and indimmediate and attrelid = indrelid and attnum > 0
          and (attnum = any (keys) or attnum = any (array(
                 select refobjsubid from pg_depend
                 where classid = 'pg_class'::regclass and objid = indexrelid and refobjid = indrelid)))
        order by indexrelid, attname),
  has_database_privilege(current_database(), 'TEMP')
from unnest(?::text[], ?::text[]) w (schema, name)
join pg_namespace n on n.nspname = w.schema::name
join pg_class c on c.relnamespace = n.oid and c.relname = w.name::name and c.relkind in ('r', 'p'),
lateral (select c.oid) r (rel)
