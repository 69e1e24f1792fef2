-- Marks a table and takes dbw's triggers off it. Needs no rights on schema dbw.
do $dbw$
declare
  subject regclass := %1$s;
  mark text := %2$s;
  remark text := obj_description(subject, 'pg_class');
  statement text;
begin
  if not (select pg_has_role(relowner, 'usage') and relkind in ('r', 'p') from pg_class where oid = subject) then
    return;
  end if;
  if strpos(coalesce(remark, ''), mark) = 0 then
    execute format('comment on table %%s is %%L', subject, concat_ws(E'\n', remark, mark));
  end if;
  foreach statement in array array(
    select format('drop trigger if exists %%I on %%s', tgname, tgrelid::regclass)
    from %3$s and tgparentid = 0
      and (tgrelid = subject or tgrelid in (select relid from pg_partition_tree(subject))))
  loop
    execute statement;
  end loop;
end $dbw$
