-- Numbering, reading and deleting. Writers never number: a sequence is drawn before the commit, so
-- a reader of "id > last" would miss transactions that commit late.

-- Readers take turns by advisory lock, which also works while a table of dbw's is empty.
create or replace function dbw.take_turn(at_what text) returns void
language sql volatile as $$
  select pg_advisory_xact_lock(6578807, hashtext(at_what)) -- 'dbw' in ASCII
$$;

-- The ranges of transaction ids that finished between two snapshots. They skip what still runs, so
-- a large open transaction is not scanned again and again.
create or replace function dbw.finished(seen pg_snapshot, now pg_snapshot) returns int8range[]
language plpgsql immutable as $$
declare
  ranges int8range[] := '{}';
  low bigint := pg_snapshot_xmax(seen)::text;
  tx bigint;
begin
  for tx in select x::text from pg_snapshot_xip(seen) x where pg_visible_in_snapshot(x, now) loop
    ranges := ranges || int8range(tx, tx + 1);
  end loop;
  for tx in select x::text from (select pg_snapshot_xip(now) union all select pg_snapshot_xmax(now)) r (x)
            where x >= pg_snapshot_xmax(seen) order by r.x loop
    if low < tx then
      ranges := ranges || int8range(low, tx);
    end if;
    low := tx + 1;
  end loop;
  return ranges;
end $$;

-- Whether a transaction that finished between two snapshots has changed a watched table.
create or replace function dbw.has_new_records(seen pg_snapshot, now pg_snapshot) returns boolean
language plpgsql volatile as $$
begin
  return exists (
    select from unnest(dbw.finished(seen, now)) r, lateral (
      select from dbw.dbw_audit where server = dbw.server() and tx >= lower(r) and tx < upper(r) limit 1) a);
end $$;

-- Numbers these transactions in the order of their last changes, and returns the last number. That
-- order respects each row's history: a second writer of a row waits for the first one's commit.
create or replace function dbw.number(of_server bigint, ranges int8range[], after_no bigint) returns bigint
language plpgsql volatile as $$
begin
  with piece as (
    select p.*
    from unnest(ranges) r, lateral (
      select tx, min(pos) as first_pos, max(pos) as last_pos, count(*) as size, sum(weight) as weight,
             max(at) as at, max(pos) filter (where starts) as statement
      from (select tx, pos, at, weight, starts, sum(weight) over (partition by tx order by pos) / 131072 as part
            from (select tx, pos, at, context is not null as starts,
                         200 + octet_length(layout) + coalesce(octet_length(image), 0)
                         + coalesce(octet_length(new_image), 0) + coalesce(octet_length(query), 0) as weight
                  from dbw.dbw_audit
                  where server = of_server and tx >= lower(r) and tx < upper(r)) a) a
      group by tx, part) p),
  placed as (
    select *, max(last_pos) over whole as tx_pos, max(at) over whole as tx_at,
           sum(size) over whole as tx_size, max(statement) over whole as tx_statement,
           sum(size) over so_far as within,
           max(statement) over (so_far rows between unbounded preceding and 1 preceding) as query_pos
    from piece
    window whole as (partition by tx), so_far as (partition by tx order by first_pos)),
  stored as (
    insert into dbw.dbw_chunk
    select last_no, last_no - size + 1, last_no - within + 1, last_no - within + tx_size, tx_at,
           of_server, tx, first_pos, last_pos, weight, query_pos,
           (select a.context from dbw.dbw_audit a
            where (a.server, a.tx, a.pos) = (of_server, n.tx, n.tx_statement) and a.context is not null limit 1)
    from (select *, after_no + sum(size) over (order by tx_pos, tx_at, tx, first_pos) as last_no from placed) n
    returning last_no)
  select coalesce(max(last_no), after_no) into after_no from stored;
  return after_no;
end $$;

create or replace function dbw.origin() returns text
language plpgsql stable as $$
begin
  return concat_ws('/', dbw.server(), (select oid from pg_database where datname = current_database()),
                   'dbw.dbw_audit'::regclass::oid);
end $$;

create or replace function dbw.is_intact(state dbw.dbw_state) returns boolean
language plpgsql volatile as $$
begin
  return coalesce(state.origin = dbw.origin(), false)
     and pg_snapshot_xmax(state.seen) <= pg_snapshot_xmax(pg_current_snapshot())
     and exists (select from dbw.dbw_audit where tx = 0);
end $$;

-- Stores a gap after the last number. It reaches back to operation from_no, if that is given.
create or replace function dbw.insert_gap(key text, cause text, of_table text[], message text, from_no bigint)
returns void language sql volatile as $$
  insert into dbw.dbw_gap
  select gen_random_uuid(), last_no, clock_timestamp(), of_table[1], of_table[2], message, key, cause,
         least(from_no, last_no)
  from dbw.dbw_state
  on conflict do nothing
$$;

-- Stores a gap that a watch has found, unless another watch has.
create or replace function dbw.store_gap(key text, cause text, of_schema text, of_table text, message text)
returns void language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
begin
  perform dbw.number_all();
  perform dbw.insert_gap(key, cause, array[of_schema, of_table], message, null);
end $$;

-- Starts a new lineage: after installing, after a restore or a copy, where the stored snapshot means
-- nothing, and after a test cleaner has emptied dbw's tables. Numbers whatever has no number.
create or replace function dbw.recover(state dbw.dbw_state, expected boolean) returns dbw.dbw_state
language plpgsql volatile as $$
declare
  emptied boolean := state.one is null;
  stray record;
begin
  if not expected and not exists (select from pg_policy where polrelid = 'dbw.dbw_state'::regclass) then
    raise undefined_object using message = 'schema dbw is incomplete'; -- see seal.sql
  end if;
  if not exists (select from dbw.dbw_audit where tx = 0) then
    emptied := true;
    delete from dbw.dbw_chunk c
    where not exists (select from dbw.dbw_audit a where (a.server, a.tx, a.pos) = (c.server, c.tx, c.last_pos));
    insert into dbw.dbw_audit (tx) values (0);
  end if;
  state.last_no := coalesce(state.last_no, (select max(last_no) from dbw.dbw_chunk), 0);
  state := row(true, coalesce(state.installation, gen_random_uuid()), dbw.origin(), gen_random_uuid(),
               state.last_no, pg_current_snapshot(), state.last_no, null::pg_snapshot);
  update dbw.dbw_gap set key = null where key is not null; -- its OIDs may come again
  delete from dbw.dbw_state where one;
  insert into dbw.dbw_state select state.*;
  if emptied and not expected then
    perform dbw.insert_gap(null, 'HISTORY_DELETED', null,
                           'dbw''s own tables were emptied, and changes stored in them are lost. '
                           'Leave schema dbw out when you clean the database.', null);
  end if;
  for stray in
    select server, array_agg(int8range(tx, tx + 1)) as ranges
    from (select server, tx, min(at) as at from dbw.dbw_audit where tx <> 0 group by server, tx) t
    where (server <> dbw.server() or pg_visible_in_snapshot(tx::text::xid8, state.seen))
      and not exists (select from dbw.dbw_chunk c where (c.server, c.tx) = (t.server, t.tx))
    group by server order by server = dbw.server(), min(at)
  loop
    state.last_no := dbw.number(stray.server, stray.ranges, state.last_no);
  end loop;
  return state;
end $$;

-- Numbers what has committed, and returns the snapshot up to which that is done. It writes only when
-- there is something to number, since each write wakes every other reader.
create or replace function dbw.number_all() returns pg_snapshot
language plpgsql volatile as $$
declare
  state dbw.dbw_state := (select s from dbw.dbw_state s);
  now pg_snapshot := pg_current_snapshot();
begin
  if dbw.is_intact(state) and not dbw.has_new_records(state.seen, now) then
    return now;
  end if;
  perform dbw.take_turn('numbering');
  -- Waiting now, and briefly, makes dbw the one to give way to a cleaner that truncates its tables.
  lock table dbw.dbw_state, dbw.dbw_chunk, dbw.dbw_gap in row exclusive mode;
  state := (select s from dbw.dbw_state s);
  if dbw.is_intact(state) then
    now := pg_current_snapshot();
    state.last_no := dbw.number(dbw.server(), dbw.finished(state.seen, now), state.last_no);
  else
    state := dbw.recover(state, false);
    now := state.seen;
  end if;
  update dbw.dbw_state set seen = now, last_no = state.last_no where one;
  return now;
end $$;

create or replace function dbw.advance(
  out snapshot pg_snapshot, out installation uuid, out lineage uuid, out lineage_start bigint,
  out first_no bigint, out last_no bigint, out gaps bigint, out at timestamptz)
language plpgsql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
begin
  snapshot := dbw.number_all();
  select s.installation, s.lineage, s.lineage_start,
         coalesce((select c.first_no from dbw.dbw_chunk c order by c.last_no limit 1), s.last_no + 1),
         s.last_no, (select count(*) from dbw.dbw_gap), clock_timestamp()
  into installation, lineage, lineage_start, first_no, last_no, gaps, at
  from dbw.dbw_state s;
end $$;

-- Waits until any transaction has finished. NOTIFY in the trigger would break PREPARE TRANSACTION.
-- Touches no table, so it holds no lock while it waits.
create or replace function dbw.await(seen text, longest_ms int, step_ms int) returns boolean
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
declare
  deadline timestamptz := clock_timestamp() + longest_ms * interval '1 ms';
  step float8 := (step_ms - 0.1) / 1000; -- pg_sleep rounds up to whole milliseconds
begin
  while pg_sleep(step)::text = '' loop
    if pg_current_snapshot()::text <> seen then
      return true;
    end if;
    exit when clock_timestamp() >= deadline;
  end loop;
  return false;
end $$;

create or replace function dbw.header(first_no bigint, last_no bigint, tx_last bigint, tx bigint, context text[])
returns text language sql stable as $$
  select format('%s', row(first_no, last_no, tx_last, tx, context[1], context[2], context[3], context[4], context[5]))
$$;

-- About half a megabyte of whole chunks. Each starts with a row of op 'C', whose image is its header.
create or replace function dbw.page(after_no bigint, up_to bigint, with_query boolean)
returns table (op "char", at bytea, layout text, image text, new_image text, query text)
language plpgsql stable set search_path = pg_catalog, pg_temp
${index plans}
as $$
declare
  -- Apart, so that the scan stops at the page's end, however long the backlog is.
  page_end bigint := (
    select last_no
    from (select last_no, sum(weight) over (order by last_no rows unbounded preceding) as so_far
          from dbw.dbw_chunk where last_no > after_no) c
    where so_far >= 393216 or last_no >= up_to order by last_no limit 1);
begin
  return query
  select r.*
  from (select * from dbw.dbw_chunk where last_no > after_no and last_no <= coalesce(page_end, up_to)
        order by last_no) c,
  lateral (
    select 'C'::"char", timestamptz_send(c.tx_at), null,
           dbw.header(c.first_no, c.last_no, c.tx_last, c.tx, c.context), null,
           case when with_query then
             (select a.query from dbw.dbw_audit a
              where (a.server, a.tx, a.pos) = (c.server, c.tx, c.query_pos) and a.query is not null limit 1) end
    union all
    (select a.op, timestamptz_send(a.at), a.layout, a.image, a.new_image, case when with_query then a.query end
     from dbw.dbw_audit a
     where a.server = c.server and a.tx = c.tx and a.pos between c.first_pos and c.last_pos
     order by a.pos)) r
  where c.first_no <= up_to;
end $$;

-- The calling transaction's own records, as one chunk of a page.
create or replace function dbw.uncommitted(after_no bigint, with_query boolean)
returns table (op "char", at bytea, layout text, image text, new_image text, query text)
language sql stable set search_path = pg_catalog, pg_temp
${index plans}
as $$
  with own as not materialized (
    select * from dbw.dbw_audit
    where server = dbw.server() and tx = pg_current_xact_id_if_assigned()::text::bigint)
  select 'C'::"char", timestamptz_send(max(at)), null,
         dbw.header(after_no + 1, after_no + count(*), after_no + count(*), max(tx),
                    (select context from own where context is not null order by pos desc limit 1)), null, null
  from own having count(*) > 0
  union all
  (select op, timestamptz_send(at), layout, image, new_image, case when with_query then query end
   from own order by pos)
$$;

-- Null for text that cannot be sent as UTF-8, which a database in another encoding may hold.
create or replace function dbw.sendable(subject text) returns text
language plpgsql stable strict set search_path = pg_catalog, pg_temp as $$
begin
  perform convert_to(subject, 'UTF8');
  return subject;
exception when character_not_in_repertoire or untranslatable_character then
  return null;
end $$;

create or replace function dbw.delete_through(no bigint) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp
${index plans}
set enable_hashjoin = off set enable_mergejoin = off
as $$
declare
  cut dbw.dbw_chunk;
begin
  perform dbw.take_turn('deleting');
  perform dbw.number_checkpoints(); -- while their transactions are still stored
  with gone as (delete from dbw.dbw_chunk where last_no <= no returning *)
  delete from dbw.dbw_audit a using gone c
  where a.server = c.server and a.tx = c.tx and a.pos between c.first_pos and c.last_pos;
  select * into cut from dbw.dbw_chunk order by last_no limit 1;
  if cut.first_no <= no then
    delete from dbw.dbw_audit where ctid = any (array(
      select ctid from dbw.dbw_audit
      where server = cut.server and tx = cut.tx and pos >= cut.first_pos
      order by pos limit no - cut.first_no + 1));
    update dbw.dbw_chunk set first_no = no + 1 where last_no = cut.last_no;
  end if;
  perform dbw.trim_undo_log(no);
end $$;
