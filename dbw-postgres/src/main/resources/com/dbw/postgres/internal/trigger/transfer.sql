-- What lets a history leave the database with dbw, and go on in a later installation.

-- The local history whose numbers this installation continues.
create table if not exists dbw.dbw_continuation (
  one     boolean primary key check (one),
  history text not null,
  last_no bigint not null
);

-- The transactions of that history at which an undo starts: see dbw.store_undo.
create table if not exists dbw.dbw_earlier_tx (
  no bigint primary key,
  tx text not null
);

-- The columns that any run has masked. The run may be killed, and another dbw save its history.
create table if not exists dbw.dbw_mask (
  entry text primary key
);

create or replace function dbw.continue_from(of_installation uuid, history text, no bigint) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
begin
  perform dbw.take_turn('numbering');
  if exists (select from dbw.dbw_state where installation = of_installation and last_no = 0)
     and not exists (select from dbw.dbw_watch) and not exists (select from dbw.dbw_continuation) then
    insert into dbw.dbw_continuation values (true, history, no);
    update dbw.dbw_state set last_no = no, lineage_start = no where one;
    update dbw.dbw_catalog set checked_no = no where one;
  end if;
end $$;
