-- Searching and counting the history for readers. Nothing here costs a writer anything.

-- The counts of the chunks of large transactions, stored by the first reader that asks for them.
create table if not exists dbw.dbw_tally (
  last_no  bigint primary key,
  first_no bigint not null,
  lineage  uuid not null,
  counts   text[] not null -- see dbw.count_chunk
);

-- The chunks that overlap a range of numbers.
create or replace function dbw.chunks(from_no bigint, to_no bigint) returns setof dbw.dbw_chunk
language sql stable as $$
  select * from dbw.dbw_chunk
  where last_no >= from_no and first_no <= to_no
    and last_no <= coalesce((select min(last_no) from dbw.dbw_chunk where last_no >= to_no), to_no)
$$;

-- The chunks of a range that may hold an operation which passes a filter, as pairs of first and last
-- number. They count only if no layout is `unknown` to `patterns`, and if the range is `complete`:
-- otherwise records have gone, and only reading finds out which. `patterns` has a LIKE pattern for the
-- rows of each layout, which is empty if its table is not wanted.
create or replace function dbw.candidates(
  from_no bigint, to_no bigint, patterns jsonb, ops "char"[], text_pattern text, users text[], apps text[], tags text[],
  out unknown text[], out complete boolean, out ends bigint[])
language plpgsql stable set search_path = pg_catalog, pg_temp
set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '64MB'
set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_custom_plan
as $$
declare
  span record;
  scanned record;
begin
  select min(tx) filter (where is_whole) as first_tx, max(tx) filter (where is_whole) as last_tx,
         coalesce(sum(last_no - first_no + 1) filter (where is_whole), 0) as size,
         array_agg(c.chunk) filter (where not is_whole) as large,
         sum(least(last_no, to_no) - greatest(first_no, from_no) + 1) = to_no - from_no + 1 as complete
  into span
  from (select tx, first_no, last_no, (first_no, last_no) = (tx_first, tx_last) as is_whole,
               case when (first_no, last_no) <> (tx_first, tx_last) then c end as chunk
        from dbw.chunks(from_no, to_no) c) c;
  -- Small transactions take one scan of their ids, which is far quicker than a look-up for each.
  -- The chunks of large ones are looked up, to tell which of them match.
  with hit as (
    select a.tx, null::bigint as last_no, a.layout, a.op, a.image, a.new_image
    from dbw.dbw_audit a where a.tx between span.first_tx and span.last_tx
    union all
    select null, c.last_no, a.* from unnest(span.large) c, lateral (
      select a.layout, a.op, a.image, a.new_image from dbw.dbw_audit a
      where a.server = c.server and a.tx = c.tx and a.pos between c.first_pos and c.last_pos offset 0) a)
  select count(*) as size, array_agg(distinct layout) filter (where verdict is null) as unknown,
         array_agg(distinct tx) filter (where verdict) as txs, array_agg(distinct last_no) filter (where verdict) as chunks
  into scanned
  from (select tx, last_no, layout,
               case when pattern is null then null
                    when pattern = '' or op <> all (ops) then false
                    when pattern = '%' or image like pattern or new_image like pattern
                    then coalesce(text_pattern is null or lower(image collate "C") like text_pattern
                                                       or lower(new_image collate "C") like text_pattern, false)
                    else false end as verdict
        from (select *, patterns ->> layout as pattern from hit offset 0) h offset 0) h;
  unknown := coalesce(scanned.unknown, '{}');
  complete := coalesce(span.complete, false)
    and scanned.size >= span.size + (select coalesce(sum(last_no - first_no + 1), 0) from unnest(span.large));
  if unknown = '{}' and scanned.txs is not null then
    select array_agg(n order by c.last_no, n) into ends
    from dbw.chunks(from_no, to_no) c, unnest(array[c.first_no, c.last_no]) n
    where (c.tx in (select unnest(scanned.txs)) and (c.first_no, c.last_no) = (c.tx_first, c.tx_last)
           or c.last_no in (select unnest(scanned.chunks)))
      and (users = '{}' or c.context[1] = any (users)) and (apps = '{}' or c.context[2] = any (apps))
      and (tags = '{}' or c.context[5] = any (tags));
  end if;
end $$;

-- For each layout and op of a chunk, in the order of first use: the op, the count, a space and the layout.
create or replace function dbw.count_chunk(c dbw.dbw_chunk) returns text[]
language plpgsql stable as $$
begin
  return array(select concat(a.op, count(*), ' ', a.layout) from dbw.dbw_audit a
               where a.server = c.server and a.tx = c.tx and a.pos between c.first_pos and c.last_pos
               group by a.layout, a.op order by min(a.pos));
end $$;

-- The header and the counts of each chunk that overlaps a range.
create or replace function dbw.tallies(from_no bigint, to_no bigint)
returns table (header text, at bytea, tx_first_no bigint, tally text[])
language plpgsql volatile set search_path = pg_catalog, pg_temp
${index plans}
set enable_sort = off
as $$
declare
  present uuid := (select lineage from dbw.dbw_state);
  uncounted dbw.dbw_chunk[] := array(
    select c from dbw.chunks(from_no, to_no) c
    where c.tx_last - c.tx_first >= 10000
      and not exists (select from dbw.dbw_tally t where (t.last_no, t.first_no, t.lineage) = (c.last_no, c.first_no, present)));
begin
  if cardinality(uncounted) > 0 and pg_try_advisory_xact_lock(6578807, hashtext('counting')) then
    delete from dbw.dbw_tally where last_no < (select min(last_no) from dbw.dbw_chunk);
    insert into dbw.dbw_tally select c.last_no, c.first_no, present, dbw.count_chunk(c) from unnest(uncounted) c
    on conflict (last_no) do update set first_no = excluded.first_no, lineage = excluded.lineage, counts = excluded.counts;
  end if;
  return query
  select dbw.header(c.first_no, c.last_no, c.tx_last, c.tx, c.context), timestamptz_send(c.tx_at), c.tx_first,
         coalesce((select t.counts from dbw.dbw_tally t
                   where (t.last_no, t.first_no, t.lineage) = (c.last_no, c.first_no, present)), dbw.count_chunk(c))
  from dbw.chunks(from_no, to_no) c order by c.last_no;
end $$;
