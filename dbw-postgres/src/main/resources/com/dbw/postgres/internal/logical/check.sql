-- Why this server or role cannot stream changes, or the empty string.
select case
  when current_setting('wal_level') <> 'logical' then
    format('Logical capture needs wal_level = logical, and the server has %s. Run ALTER SYSTEM SET '
           'wal_level = logical; and restart the server, or use trigger capture.', current_setting('wal_level'))
  when pg_is_in_recovery() then
    'Logical capture creates a publication, which a standby cannot. Connect to the primary.'
  when current_setting('synchronous_standby_names') ~* '\*|\mdbw\M' then
    'synchronous_standby_names would take dbw for a standby, and make commits wait for it. '
    'Name the standbys there, or use trigger capture.'
  when not has_database_privilege(current_database(), 'create') then
    format('Role %1$I may not create a publication. Ask for: GRANT CREATE ON DATABASE %2$I TO %1$I;',
           current_user, current_database())
  else '' end
