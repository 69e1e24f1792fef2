-- Brings what any older format has left to the present shape, after tables.sql has created the
-- tables that are new. Each step tests whether it is needed, so the script can be repeated.
--
-- Writers go on meanwhile, through the triggers that they have. So no step may lock dbw_audit or
-- dbw_layout, and the functions that run in a writer's statement must keep their signatures.
do $$
begin
  -- Format 1: a gap had no cause and no start, and its key was called cause.
  if not exists (select from pg_attribute where attrelid = 'dbw.dbw_gap'::regclass and attname = 'key') then
    alter table dbw.dbw_gap rename cause to key;
    alter index if exists dbw.dbw_gap_cause_key rename to dbw_gap_key_key;
    alter table dbw.dbw_gap add cause text, add from_no bigint;
    update dbw.dbw_gap set from_no = after_no, cause = case
      when message like 'The triggers on %' then 'TRIGGERS_OFF'
      when message like '% was dropped and created again.%' then 'TABLE_RECREATED'
      when message like '% has lost its partition %' then 'PARTITION_LOST'
      else 'HISTORY_DELETED' end;
    -- It is not known when those triggers stopped working, only that they did since the watch began.
    update dbw.dbw_gap set from_no = 0 where cause = 'TRIGGERS_OFF';
    alter table dbw.dbw_gap alter cause set not null, alter from_no set not null;
  end if;
  -- Format 1: triggers were not verified.
  if not exists (select from pg_attribute where attrelid = 'dbw.dbw_state'::regclass and attname = 'verified') then
    alter table dbw.dbw_state add verified pg_snapshot;
  end if;
  if not exists (select from pg_attribute where attrelid = 'dbw.dbw_watched'::regclass and attname = 'verified_no') then
    alter table dbw.dbw_watched add verified_no bigint;
  end if;
  -- Format 1: the history had no limit.
  if not exists (select from pg_attribute where attrelid = 'dbw.dbw_watch'::regclass and attname = 'history_limit') then
    alter table dbw.dbw_watch add history_limit bigint;
  end if;
end $$;

drop function if exists ${retired functions};
