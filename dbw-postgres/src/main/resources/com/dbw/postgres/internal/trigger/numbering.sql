-- Giving the records their numbers. Writers never number: a sequence is drawn before the commit, so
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

-- The snapshot in which the transactions below next_tx have finished, but for the given ones.
create or replace function dbw.snapshot_of(next_tx bigint, unfinished bigint[]) returns pg_snapshot
language plpgsql stable as $$
begin
  return (select format('%s:%s:%s', coalesce(min(tx), next_tx), next_tx, string_agg(tx::text, ',' order by tx))
          from (select distinct tx from unnest(unfinished) tx where tx < next_tx) u)::pg_snapshot;
end $$;

create or replace function dbw.unfinished(snapshot pg_snapshot) returns bigint[]
language sql stable as $$
  select string_to_array(split_part(snapshot::text, ':', 3), ',')::bigint[]
$$;

-- pg_current_snapshot() counts the calling transaction as finished once a later one is. Stored as
-- `seen`, it would keep the records that the caller goes on to write from ever getting a number.
create or replace function dbw.present_snapshot() returns pg_snapshot
language plpgsql volatile as $$
declare
  now pg_snapshot := pg_current_snapshot();
begin
  if pg_visible_in_snapshot(pg_current_xact_id_if_assigned(), now) then
    return dbw.snapshot_of(pg_snapshot_xmax(now)::text::bigint, dbw.unfinished(now) || pg_current_xact_id()::text::bigint);
  end if;
  return now;
end $$;

-- What a snapshot will be once the calling transaction has finished too, and no other.
create or replace function dbw.after_commit(snapshot pg_snapshot) returns pg_snapshot
language plpgsql volatile set search_path = pg_catalog, pg_temp set plan_cache_mode = force_generic_plan as $$
declare
  own bigint := pg_current_xact_id_if_assigned()::text;
  next_tx bigint := pg_snapshot_xmax(snapshot)::text;
begin
  if own is null then
    return snapshot;
  end if;
  return dbw.snapshot_of(greatest(next_tx, own + 1),
                         array_remove(dbw.unfinished(snapshot), own) || array(select generate_series(next_tx, own - 1)));
end $$;

-- Whether a transaction that finished between two snapshots has changed a watched table.
create or replace function dbw.has_new_records(seen pg_snapshot, now pg_snapshot) returns boolean
language plpgsql volatile as $$
begin
  return exists (
    select from unnest(dbw.finished(seen, now)) r, lateral (
      select from dbw.dbw_audit where server = dbw.server() and tx >= lower(r) and tx < upper(r) limit 1) a);
end $$;

-- Cuts the records of a range of transactions into chunks that weigh about 400 kB, or of one larger record.
-- `statement` is where a chunk's last statement began.
--
-- It sums up batches of records, and sizes each batch by the weights in the one before. A running sum
-- over all records would cut more evenly, but takes three times as long.
create or replace function dbw.pieces(of_server bigint, low bigint, high bigint)
returns table (tx bigint, first_pos pg_lsn, last_pos pg_lsn, size int, weight bigint, at timestamptz, statement pg_lsn)
language plpgsql stable
${index plans}
as $$
declare
  aim constant bigint := 393216;
  batch bigint := 256;
  done_tx bigint := low;
  done_pos pg_lsn := '0/0';
  taken bigint;
  total bigint;
begin
  <<batches>>
  loop
    taken := 0;
    total := 0;
    for tx, first_pos, last_pos, size, weight, at, statement in
      select a.tx, min(a.pos), max(a.pos), count(*), sum(a.weight), max(a.at), max(a.pos) filter (where a.starts)
      from (select r.tx, r.pos, r.at, r.context is not null as starts,
                   1500 + coalesce(octet_length(r.layout), 0) + coalesce(octet_length(r.image), 0)
                   + coalesce(octet_length(r.new_image), 0) + coalesce(octet_length(r.query), 0) as weight
            from dbw.dbw_audit r
            where r.server = of_server and (r.tx, r.pos) > (done_tx, done_pos) and r.tx < high
            order by r.tx, r.pos
            fetch first (batch) rows with ties) a -- records with the same pos cannot be told apart
      group by a.tx order by a.tx
    loop
      if weight > 2 * aim and least(size, batch) > 1 then
        batch := greatest(1, least(size, batch) * aim / weight);
        continue batches;
      end if;
      return next;
      done_tx := tx;
      done_pos := last_pos;
      taken := taken + size;
      total := total + weight;
    end loop;
    exit when taken < batch;
    batch := greatest(1, least(2 * batch, taken * aim / total));
  end loop;
end $$;

-- Numbers these transactions in the order of their last changes, and returns the last number. That
-- order respects each row's history: a second writer of a row waits for the first one's commit.
create or replace function dbw.number(of_server bigint, ranges int8range[], after_no bigint) returns bigint
language plpgsql volatile as $$
begin
  with piece as (select p.* from unnest(ranges) r, dbw.pieces(of_server, lower(r), upper(r)) p),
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

-- A snapshot on the way from `seen` to `goal`, about 20,000 records on. Numbering a backlog in such
-- steps gives the same order as all at once, and no step sorts more than fits in memory.
--
-- The index finds transactions by id, but their order is that of their last changes: 100 may have
-- made its last change after 103 and 104 did. It was then still open when these got their ids, and a
-- server can have only so many transactions open. So this looks that many ids further, and leaves
-- that many, those with the latest changes, for the next step. The rest precede every later id.
create or replace function dbw.next_step(of_server bigint, seen pg_snapshot, goal pg_snapshot) returns pg_snapshot
language plpgsql stable
${index plans}
as $$
declare
  most_records constant int := 20000;
  ranges int8range[] := dbw.finished(seen, goal);
  -- At least 1,000, in case the settings were higher when the backlog was written.
  most_open int := greatest(1000, current_setting('max_connections')::int + current_setting('max_worker_processes')::int
                                  + current_setting('max_wal_senders')::int + current_setting('max_prepared_transactions')::int);
  cut bigint := (
    select tx from unnest(ranges) r, lateral (
      select tx from dbw.dbw_audit where server = of_server and tx >= lower(r) and tx < upper(r) order by tx) a
    offset most_records limit 1);
  last_looked_at bigint;
  postponed bigint[];
begin
  if cut is null then
    return goal;
  end if;
  with head (tx, last_pos) as (
    select a.* from unnest(ranges) r, lateral (
      select tx, max(pos) from dbw.dbw_audit
      where server = of_server and tx >= lower(r) and tx < least(upper(r), cut) group by tx) a
    where lower(r) < cut),
  -- Two probes for each of these, however many records it has.
  further (tx, last_pos) as (
    select a.* from unnest(ranges) r, lateral (
      with recursive walk (tx, is_found) as (
        select greatest(lower(r), cut) - 1, false
        union all
        select n.tx, true from walk, lateral (
          select tx from dbw.dbw_audit where server = of_server and tx > walk.tx and tx < upper(r) order by tx limit 1) n)
      select tx, (select pos from dbw.dbw_audit where server = of_server and tx = walk.tx order by pos desc limit 1)
      from walk where is_found) a
    where upper(r) > cut limit most_open + 1)
  select (select max(tx) from further),
         array(select tx from (table head union all table further) t order by last_pos desc, tx desc
               limit (select count(*) - 1 from further))
  into last_looked_at, postponed;
  if postponed = '{}' then
    return goal;
  end if;
  return dbw.snapshot_of(
    greatest(last_looked_at + 1, pg_snapshot_xmax(seen)::text::bigint),
    postponed || dbw.unfinished(goal) || array(select tx from unnest(dbw.unfinished(seen)) tx where tx > last_looked_at));
end $$;

-- The snapshot up to which a server's transactions have numbers, worked out from the chunks.
create or replace function dbw.numbered(of_server bigint, goal pg_snapshot) returns pg_snapshot
language sql stable as $$
  select dbw.snapshot_of(next_tx, array(select tx from dbw.dbw_audit where server = of_server and tx > 0 and tx < next_tx
                                     except select tx from dbw.dbw_chunk where server = of_server))
  from (select coalesce(max(tx) + 1, 3) from dbw.dbw_chunk -- 3 is the lowest id
        where server = of_server and tx < pg_snapshot_xmax(goal)::text::bigint) c (next_tx)
$$;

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
     and (select count(*) from dbw.dbw_audit where tx = 0) = 1; -- a second one came from a dump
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
-- nothing, and after a test cleaner has emptied dbw's tables. Numbers what other servers have left
-- without a number. The records of this server are left as a backlog.
create or replace function dbw.recover(state dbw.dbw_state, expected boolean) returns dbw.dbw_state
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
declare
  emptied boolean := state.one is null;
  before dbw.dbw_state := state;
  source record;
  seen pg_snapshot;
  step pg_snapshot;
begin
  if not expected and not exists (select from pg_policy where polrelid = 'dbw.dbw_state'::regclass) then
    raise undefined_object using message = 'schema dbw is incomplete'; -- see seal.sql
  end if;
  if not exists (select from dbw.dbw_audit where tx = 0) then
    emptied := true;
    delete from dbw.dbw_chunk c
    where not exists (select from dbw.dbw_audit a where (a.server, a.tx, a.pos) = (c.server, c.tx, c.last_pos));
  end if;
  delete from dbw.dbw_audit where tx = 0; -- see dbw.takes_rows
  insert into dbw.dbw_audit (tx) values (0);
  if split_part(state.origin, '/', 3) <> split_part(dbw.origin(), '/', 3) then
    perform dbw.revoke_default_grants(false); -- a restore has made the tables anew
  end if;
  state.last_no := coalesce(state.last_no, (select max(last_no) from dbw.dbw_chunk), 0);
  state := row(true, coalesce(state.installation, gen_random_uuid()), dbw.origin(), gen_random_uuid(),
               state.last_no, dbw.present_snapshot(), state.last_no, null::pg_snapshot);
  update dbw.dbw_gap set key = null where key is not null; -- its OIDs may come again
  delete from dbw.dbw_state where one;
  insert into dbw.dbw_state select state.*;
  if emptied and not expected then
    perform dbw.insert_gap(null, 'HISTORY_DELETED', null,
                           'dbw''s own tables were emptied, and changes stored in them are lost. '
                           'Leave schema dbw out when you clean the database.', null);
  end if;
  for source in
    select server, case server when dbw.server() then state.seen else dbw.snapshot_of(max(tx) + 1, '{}') end as goal
    from dbw.dbw_audit where tx <> 0 group by server order by min(at)
  loop
    seen := case when not emptied and split_part(before.origin, '/', 1) = source.server::text
                      and (source.server <> dbw.server() or pg_snapshot_xmax(before.seen) <= pg_snapshot_xmax(source.goal))
                 then before.seen else dbw.numbered(source.server, source.goal) end;
    if source.server = dbw.server() then
      state.seen := seen;
    end if;
    while source.server <> dbw.server() and seen::text <> source.goal::text loop
      step := dbw.next_step(source.server, seen, source.goal);
      state.last_no := dbw.number(source.server, dbw.finished(seen, step), state.last_no);
      seen := step;
    end loop;
  end loop;
  update dbw.dbw_state set seen = state.seen, last_no = state.last_no where one;
  return state;
end $$;

-- Numbers what has committed, and returns the snapshot up to which that is done. Of a backlog it
-- numbers one step, and returns null. It writes only when there is something to number, since each
-- write wakes every other reader.
create or replace function dbw.number_step() returns pg_snapshot
language plpgsql volatile as $$
declare
  state dbw.dbw_state := (select s from dbw.dbw_state s);
  now pg_snapshot := pg_current_snapshot();
  step pg_snapshot;
begin
  if dbw.is_intact(state) and not dbw.has_new_records(state.seen, now) then
    return now;
  end if;
  perform dbw.take_turn('numbering');
  -- Waiting now, and briefly, makes dbw the one to give way to a cleaner that truncates its tables.
  lock table dbw.dbw_state, dbw.dbw_chunk, dbw.dbw_gap in row exclusive mode;
  state := (select s from dbw.dbw_state s);
  if not dbw.is_intact(state) then
    perform dbw.delete_loaded_rows(state);
    if not dbw.is_intact(state) then
      state := dbw.recover(state, false);
    end if;
  end if;
  now := dbw.present_snapshot();
  -- A live reader finds a few transactions at a time, and is spared the look at their size.
  step := case when pg_snapshot_xmax(now)::text::bigint - pg_snapshot_xmin(state.seen)::text::bigint <= 16 then now
               else dbw.next_step(dbw.server(), state.seen, now) end;
  state.last_no := dbw.number(dbw.server(), dbw.finished(state.seen, step), state.last_no);
  update dbw.dbw_state set seen = step, last_no = state.last_no where one;
  return case when step::text = now::text then now end;
end $$;

-- Takes all the steps in the caller's transaction.
create or replace function dbw.number_all() returns pg_snapshot
language plpgsql volatile as $$
declare
  now pg_snapshot;
begin
  while now is null loop
    now := dbw.number_step();
  end loop;
  return now;
end $$;

-- Numbers what has committed, and describes the history. Returns no row while a backlog is left. A
-- client then calls it again, so that each step is committed and no call takes long.
create or replace function dbw.advance_step()
returns table (snapshot pg_snapshot, installation uuid, lineage uuid, lineage_start bigint,
               first_no bigint, last_no bigint, gaps bigint, at timestamptz)
language plpgsql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
begin
  snapshot := dbw.number_step();
  if snapshot is not null and dbw.is_stopped() then
    snapshot := dbw.resume_recording();
  end if;
  return query
  select snapshot, s.installation, s.lineage, s.lineage_start,
         coalesce((select c.first_no from dbw.dbw_chunk c order by c.last_no limit 1), s.last_no + 1),
         s.last_no, (select count(*) from dbw.dbw_gap), clock_timestamp()
  from dbw.dbw_state s where snapshot is not null;
end $$;

-- Takes all the steps in the caller's transaction.
create or replace function dbw.advance(
  out snapshot pg_snapshot, out installation uuid, out lineage uuid, out lineage_start bigint,
  out first_no bigint, out last_no bigint, out gaps bigint, out at timestamptz)
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
begin
  while snapshot is null loop
    select * into snapshot, installation, lineage, lineage_start, first_no, last_no, gaps, at from dbw.advance_step();
  end loop;
end $$;
