-- Why table c cannot be published with a full replica identity, or NULL. PostgreSQL itself refuses
-- only the first two cases. It would allow the others, and then reject the application's updates and deletes.
case
  when c.relkind = 'f' then 'is a foreign table'
  when c.relpersistence <> 'p' then 'is unlogged'
  when exists (select from pg_attribute where attrelid = c.oid and attgenerated = 'v' and not attisdropped)
    then 'has a virtual generated column'
  when exists (select from pg_publication_rel r join pg_publication p on p.oid = r.prpubid
               where (r.prrelid = c.oid or r.prrelid in (select relid from pg_partition_ancestors(c.oid)))
                 and (p.pubupdate or p.pubdelete) and to_jsonb(r) ->> 'prattrs' is not null)
    then 'is published with a column list'
  when not exists (select from pg_attribute where attrelid = c.oid and attgenerated = 's' and not attisdropped)
    then null
  when exists (select from pg_publication p, pg_get_publication_tables(p.pubname::text) t
               where (p.pubupdate or p.pubdelete) and to_jsonb(p) ->> 'pubgencols' = 'n'
                 and (t.relid = c.oid or t.relid in (select relid from pg_partition_ancestors(c.oid))))
    then 'is published without its generated columns'
end
