-- Takes one table out of a watch's publications. The last watch to do so puts its identity back.
do $dbw$
declare
  rel constant regclass := {table};
  own constant text := '{watch}';
  publication record;
  was text;
  index_name text;
begin
  execute format('lock table only %s in share update exclusive mode', rel);
  for publication in select p.oid, pubname from pg_publication p join pg_publication_rel r on r.prpubid = p.oid
                     where r.prrelid = rel and starts_with(pubname, own) loop
    execute format('alter publication %I drop table only %s', publication.pubname, rel);
    if publication.pubname <> own then
      was := substr(publication.pubname, length(own) + 2);
      index_name := obj_description(publication.oid, 'pg_publication');
    end if;
  end loop;

  if was is null or (select relreplident <> 'f' from pg_class where oid = rel)
     or exists (select from pg_publication p join pg_publication_rel r on r.prpubid = p.oid
                where r.prrelid = rel and pubname ~ '{pattern}_') then
    return;
  end if;
  -- A rename keeps an index's OID; a concurrent rebuild and a restore keep its name.
  select relname into index_name from pg_index join pg_class c on c.oid = indexrelid
  where indrelid = rel and indisunique and (was = 'index_' || indexrelid or relname = index_name)
  order by relname = index_name limit 1;
  begin
    execute format('alter table only %s replica identity %s', rel,
                   case when index_name is not null then format('using index %I', index_name)
                        when was = 'nothing' then 'nothing' else 'default' end);
  exception when wrong_object_type or feature_not_supported then
    null; -- the index no longer qualifies, and a full identity breaks nothing
  end;
end $dbw$
