-- Publishes one table that stores rows. Its earlier replica identity is recorded by adding it to a
-- second publication, which is named after that identity and publishes nothing. Unlike a row in a
-- table of dbw's, that record follows the table through a rename, a drop and a dump.
do $dbw$
declare
  rel constant regclass := {table};
  own constant text := '{watch}';
  identity "char";
  was text;        -- default, nothing, or index_ and its OID
  index_name text;
  stale text;
begin
  execute format('lock table only %s in share update exclusive mode', rel);
  select relreplident into identity from pg_class c where oid = rel and ({obstacle}) is null;
  if not found then
    return;
  elsif identity = 'f' then
    -- An open transaction that has written the table would be streamed in part.
    execute format('lock table only %s in share mode', rel);
    -- Another watch may have made it full. Whichever is the last to leave puts it back.
    select substr(pubname, length(own) + 2), obj_description(p.oid, 'pg_publication') into was, index_name
    from pg_publication p join pg_publication_rel r on r.prpubid = p.oid
    where r.prrelid = rel and pubname ~ '{pattern}_' order by not starts_with(pubname, own) limit 1;
  else
    select 'index_' || indexrelid, relname into was, index_name
    from pg_index join pg_class c on c.oid = indexrelid where indrelid = rel and indisreplident;
    was := coalesce(was, case identity when 'd' then 'default' else 'nothing' end);
    execute format('alter table only %s replica identity full', rel);
  end if;

  for stale in select pubname from pg_publication p join pg_publication_rel r on r.prpubid = p.oid
               where r.prrelid = rel and starts_with(pubname, own || '_') loop
    execute format('alter publication %I drop table only %s', stale, rel);
  end loop;
  if was is not null then
    if not exists (select from pg_publication where pubname = own || '_' || was) then
      execute format('create publication %I with (publish = '''')', own || '_' || was);
      execute format('comment on publication %I is %L', own || '_' || was, index_name);
    end if;
    execute format('alter publication %I add table only %s', own || '_' || was, rel);
  end if;
  if not exists (select from pg_publication p join pg_publication_rel r on r.prpubid = p.oid
                 where r.prrelid = rel and pubname = own) then
    execute format('alter publication %I add table only %s', own, rel);
  end if;
end $dbw$
