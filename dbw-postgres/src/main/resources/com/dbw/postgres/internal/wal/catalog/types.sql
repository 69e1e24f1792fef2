-- The facts whose changes dbw does not follow in the WAL: types, and the tables that a copy fills.
-- By the function's symbol, since an extension's type, such as citext, may borrow a built-in one.
select array['type', t.oid::text, t.oid::regtype::text,
             case when t.typtype = 'd' then 'domain' when l.lanname = 'internal' then f.prosrc else '' end,
             t.typlen::text, t.typalign::text, t.typdelim::text,
             case when t.typtype = 'd' then t.typbasetype when t.typtype = 'c' then t.typrelid
                  when t.typtype in ('r', 'm') then
                    -- PostgreSQL 13 has no such column.
                    (select r.rngsubtype from pg_range r
                     where r.rngtypid = t.oid or to_jsonb(r) ->> 'rngmultitypid' = t.oid::text)
                  else 0 end::text]
from pg_type t join pg_proc f on f.oid = t.typoutput join pg_language l on l.oid = f.prolang
union all
select array['copy', c.oid::text] from pg_class c where c.oid >= 16384 and ${isCopy}
