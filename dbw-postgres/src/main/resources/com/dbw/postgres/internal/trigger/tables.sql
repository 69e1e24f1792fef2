-- Every table has a key or a full replica identity, since a FOR ALL TABLES publication would
-- reject its updates and deletes otherwise. None has a sequence, which would change lastval().
-- All names start with dbw_, because the schema is on the search path of a role called dbw.

-- One record per operation. The record with tx 0 is a sentinel: without it, someone has
-- emptied the table.
create table if not exists dbw.dbw_audit (
  server    bigint,      -- system identifier: tx and pos mean nothing on another server
  tx        bigint,
  pos       pg_lsn,      -- WAL insert position, which orders the changes
  at        timestamptz,
  op        "char",      -- I, U, D or T; F for a row found in a new table
  layout    text,        -- an id in dbw_layout, or the description while it is not stored: see dbw.layout
  image     text,        -- the row as a record literal; the old one of an update
  new_image text,
  context   text[],      -- user, application, client, pid, tag; on a statement's first record only
  query     text         -- likewise
);

-- The numbering. A chunk is a run of one transaction's records that is small enough to fetch.
create table if not exists dbw.dbw_chunk (
  last_no   bigint primary key,
  first_no  bigint not null,
  tx_first  bigint not null, -- the numbers of the whole transaction
  tx_last   bigint not null,
  tx_at     timestamptz not null,
  server    bigint not null,
  tx        bigint not null,
  first_pos pg_lsn not null,
  last_pos  pg_lsn not null,
  weight    bigint not null, -- about the bytes that it takes in a reader
  query_pos pg_lsn,          -- where the statement under way at first_pos began
  context   text[]
);
create index if not exists dbw_chunk_time on dbw.dbw_chunk (tx_at);

create table if not exists dbw.dbw_state (
  one           boolean primary key check (one),
  installation  uuid not null,
  origin        text not null,        -- server, database and table to which `seen` belongs
  lineage       uuid not null,        -- changes whenever the history was emptied or moved
  lineage_start bigint not null,      -- last_no at that moment
  seen          pg_snapshot not null, -- what had finished by then is numbered
  last_no       bigint not null,
  verified      pg_snapshot           -- what had finished by then was written with working triggers
);

create table if not exists dbw.dbw_layout (
  id    text primary key,
  facts text[] not null -- see dbw.describe
);

-- These lock the tables that writers use, so each runs only if it is needed.
do $$
begin
  if to_regclass('dbw.dbw_audit_order') is null then
    -- Not unique: pos stands still while the table skips the WAL, and the write must not fail then.
    create index if not exists dbw_audit_order on dbw.dbw_audit (tx, pos);
  end if;
  if (select (relpersistence, relreplident) <> ('p', 'f') from pg_class where oid = 'dbw.dbw_audit'::regclass) then
    -- Compressing a large row would cost its writer more than all the rest of capture.
    alter table dbw.dbw_audit set logged, replica identity full, set (toast_tuple_target = 8160),
      alter image set storage external, alter new_image set storage external;
  end if;
  if not exists (select from pg_rewrite where ev_class = 'dbw.dbw_layout'::regclass and ev_enabled = 'A') then
    -- Cached plans of open sessions refer to these ids. TRUNCATE makes them plan again; DELETE does not.
    create or replace rule keep as on delete to dbw.dbw_layout do instead nothing;
    alter table dbw.dbw_layout enable always rule keep;
  end if;
end $$;

-- Changes may be missing anywhere between operations from_no and after_no + 1.
create table if not exists dbw.dbw_gap (
  id          uuid primary key,
  after_no    bigint not null,
  at          timestamptz not null,
  schema_name text,
  table_name  text,
  message     text not null,
  key         text unique,   -- keeps a second watch that finds it from storing it again
  cause       text not null, -- a constant of Notice.Cause
  from_no     bigint not null
);

create table if not exists dbw.dbw_mark (
  name text primary key,
  no   bigint not null,
  at   timestamptz not null
);

-- Who watches what.
create table if not exists dbw.dbw_watch (
  id          text primary key,
  label       text not null,
  who         text not null,
  pid         bigint, -- of the process with which a transient watch ends
  fingerprint text,   -- the rest is the outcome of the last complete plan
  checksum    text,
  remarks     text[],
  history_limit bigint -- in bytes, if its config states one
);

create table if not exists dbw.dbw_watched (
  watch       text,
  rel         oid,
  schema_name text not null,
  table_name  text not null,
  part_ids    text[] not null,
  part_names  text[] not null,
  since       timestamptz not null, -- from when the table has had its triggers without a break
  verified_no bigint,               -- set while its triggers wait for repair: see dbw.verify
  primary key (rel, watch)
);
create index if not exists dbw_watched_name on dbw.dbw_watched (table_name, schema_name);

-- dbw's triggers as they were when it last made or repaired them: see verify.sql.
create table if not exists dbw.dbw_trigger (
  rel     oid,
  server  bigint,
  trigger oid,
  member  oid not null,    -- the table itself, or the partition that has the trigger
  version bigint not null, -- the xmin of its row in pg_trigger
  primary key (rel, server, trigger)
);

-- Pauses: the times for which dbw itself had taken a table's triggers off.
create table if not exists dbw.dbw_lapse (
  schema_name text,
  table_name  text,
  since       timestamptz not null, -- of the capture that ended
  removed     timestamptz,
  resumed     timestamptz,          -- null while it lasts
  rel         oid not null,
  primary key (table_name, schema_name, removed)
);
create index if not exists dbw_lapse_end on dbw.dbw_lapse (resumed, table_name);
create index if not exists dbw_lapse_table on dbw.dbw_lapse (rel) where resumed is null;
