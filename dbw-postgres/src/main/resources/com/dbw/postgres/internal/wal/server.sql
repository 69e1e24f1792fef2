-- What WAL capture needs of the server, and where it can start.
select has_function_privilege(?, 'execute') as may_read, quote_ident(current_user) as role, pg_backend_pid() as pid,
  pg_is_in_recovery() as is_standby, current_setting('wal_level') = 'minimal' as is_minimal,
  current_setting('full_page_writes')::boolean as has_images,
  s.system_identifier, (select oid::bigint from pg_database where datname = current_database()) as database,
  case when not pg_is_in_recovery() then left(pg_walfile_name(pg_current_wal_lsn()), 8) else '' end as timeline,
  pg_size_bytes(current_setting('wal_segment_size')) as segment_size,
  (c.redo_lsn - '0/0')::bigint as redo, split_part(c.next_xid, ':', 2)::bigint as next_xid
from pg_control_system() s, pg_control_checkpoint() c
