-- Searching and counting the history for readers. Nothing here costs a writer anything.

-- The counts of the chunks of large transactions, stored by the first reader that asks for them.
create table if not exists dbw.dbw_tally (
  last_no  bigint primary key,
  first_no bigint not null,
  lineage  uuid not null,
  counts   text[] not null -- see dbw.count_chunk
);

-- An index that readers build as they search: for each segment of 8,192 numbers, what it holds of
-- each layout and op. An index on dbw_audit itself would be the writers' to keep up.
create table if not exists dbw.dbw_segment (
  segment  bigint, -- (last_no - 1) / 8192 of its chunks
  place    int,
  lineage  uuid not null,
  first_no bigint not null,
  last_no  bigint not null,
  layout   text,
  op       "char",
  keys     int[], -- see dbw.first_field
  primary key (segment, place)
);

-- The chunks that overlap a range of numbers.
create or replace function dbw.chunks(from_no bigint, to_no bigint) returns setof dbw.dbw_chunk
language sql stable as $$
  select * from dbw.dbw_chunk
  where last_no >= from_no and first_no <= to_no
    and last_no <= coalesce((select min(last_no) from dbw.dbw_chunk where last_no >= to_no), to_no)
$$;

create or replace function dbw.is_by(context text[], users text[], apps text[], tags text[]) returns boolean
language sql immutable as $$
  select (users = '{}' or context[1] = any (users)) and (apps = '{}' or context[2] = any (apps))
     and (tags = '{}' or context[5] = any (tags))
$$;

-- Where the records of some writers in a range are, and how many there should be. Small transactions
-- take one scan of their ids, which is far quicker than a look-up for each. The chunks of large ones
-- are looked up, to tell them apart. The range is not `complete` if a number has no chunk.
create or replace function dbw.locate(
  from_no bigint, to_no bigint, users text[], apps text[], tags text[],
  out first_tx bigint, out last_tx bigint, out large dbw.dbw_chunk[], out size bigint, out complete boolean)
language plpgsql stable as $$
begin
  select min(tx) filter (where is_wanted and is_whole), max(tx) filter (where is_wanted and is_whole),
         array_agg(part) filter (where is_wanted and not is_whole),
         coalesce(sum(last_no - first_no + 1) filter (where is_wanted), 0),
         coalesce(sum(least(last_no, to_no) - greatest(first_no, from_no) + 1) = to_no - from_no + 1, false)
  into first_tx, last_tx, large, size, complete
  from (select tx, first_no, last_no, dbw.is_by(context, users, apps, tags) as is_wanted,
               (first_no, last_no) = (tx_first, tx_last) as is_whole,
               case when (first_no, last_no) <> (tx_first, tx_last) then c end as part
        from dbw.chunks(from_no, to_no) c) c;
end $$;

-- The records that dbw.locate has found, and maybe others. Each has its transaction or its chunk.
create or replace function dbw.records(first_tx bigint, last_tx bigint, large dbw.dbw_chunk[])
returns table (tx bigint, last_no bigint, layout text, op "char", image text, new_image text)
language sql stable as $$
  select a.tx, null::bigint, a.layout, a.op, a.image, a.new_image
  from dbw.dbw_audit a where a.tx between first_tx and last_tx
  union all
  select null, c.last_no, a.* from unnest(large) c, lateral (
    select a.layout, a.op, a.image, a.new_image from dbw.dbw_audit a
    where a.server = c.server and a.tx = c.tx and a.pos between c.first_pos and c.last_pos offset 0) a
$$;

-- A hash of a row's first field, which is mostly its key. Only one of ASCII characters is looked up.
create or replace function dbw.first_field(image text) returns int
language sql immutable as $$
  select hashtext(rtrim(split_part(substr(image, 2, 64), ',', 1), ')') collate "C")
$$;

-- Indexes a segment, unless records are missing from it.
create or replace function dbw.index_segment(number bigint, of_lineage uuid) returns void
language plpgsql volatile as $$
declare
  from_no bigint := (select first_no from dbw.dbw_chunk where last_no > number * 8192 order by last_no limit 1);
  to_no bigint := (select max(last_no) from dbw.dbw_chunk where last_no <= (number + 1) * 8192);
  span record := dbw.locate(from_no, to_no, '{}', '{}', '{}');
begin
  with part as (
    select layout, op, count(*) as size,
           array_agg(dbw.first_field(image))
           || array_agg(dbw.first_field(new_image)) filter (where dbw.first_field(new_image) <> dbw.first_field(image)) as keys
    from dbw.records(span.first_tx, span.last_tx, span.large) group by layout, op)
  insert into dbw.dbw_segment
  select number, row_number() over (), of_lineage, from_no, to_no, layout, op, array_remove(keys, null) from part
  where span.complete and (select sum(size) from part) >= span.size;
end $$;

-- What the indexed segments of a range hold, and whether a row of it may start with one of some
-- fields. It first indexes those that are full.
create or replace function dbw.segments(from_no bigint, to_no bigint, fields text[])
returns table (from_first bigint, to_last bigint, of_layout text, of_op "char", has_field boolean)
language plpgsql volatile set search_path = pg_catalog, pg_temp
${index plans}
as $$
declare
  state dbw.dbw_state := (select s from dbw.dbw_state s);
  low bigint := (from_no - 1) / 8192;
  high bigint := least((to_no - 1) / 8192, state.last_no / 8192 - 1);
  number bigint;
  wanted int[] := array(select dbw.first_field('(' || f) from unnest(fields) f);
begin
  if pg_try_advisory_xact_lock(6578807, hashtext('indexing')) then
    for number in select generate_series(low, high) loop
      if not exists (select from dbw.dbw_segment where segment = number and lineage = state.lineage) then
        delete from dbw.dbw_segment where segment = number;
        perform dbw.index_segment(number, state.lineage);
      end if;
    end loop;
  end if;
  return query
  select first_no, last_no, layout, op, exists (select from unnest(wanted) w where w = any (keys))
  from dbw.dbw_segment where segment between low and high and lineage = state.lineage order by segment, place;
end $$;

-- The chunks of a range that may hold an operation which passes a filter, as pairs of first and last
-- number. They count only if no layout is `unknown` to `patterns`, and if the range is `complete`:
-- otherwise records have gone, and only reading finds out which. `patterns` has a LIKE pattern for the
-- rows of each layout, which is empty if its table is not wanted.
create or replace function dbw.candidates(
  from_no bigint, to_no bigint, patterns jsonb, ops "char"[], text_pattern text, users text[], apps text[], tags text[],
  out unknown text[], out complete boolean, out ends bigint[])
language plpgsql stable set search_path = pg_catalog, pg_temp
${index plans}
set plan_cache_mode = force_custom_plan
as $$
declare
  span record := dbw.locate(from_no, to_no, users, apps, tags);
  scanned record;
begin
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
        from (select *, patterns ->> layout as pattern
              from dbw.records(span.first_tx, span.last_tx, span.large) offset 0) r offset 0) r;
  unknown := coalesce(scanned.unknown, '{}');
  complete := span.complete and scanned.size >= span.size;
  if unknown = '{}' and scanned.txs is not null then
    select array_agg(n order by c.last_no, n) into ends
    from dbw.chunks(from_no, to_no) c, unnest(array[c.first_no, c.last_no]) n
    where (c.tx in (select unnest(scanned.txs)) and (c.first_no, c.last_no) = (c.tx_first, c.tx_last)
           or c.last_no in (select unnest(scanned.chunks)))
      and dbw.is_by(c.context, users, apps, tags);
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
as $$
declare
  present uuid := (select lineage from dbw.dbw_state);
  uncounted dbw.dbw_chunk[] := array(
    select c from dbw.chunks(from_no, to_no) c
    where c.tx_last - c.tx_first >= 10000
      and not exists (select from dbw.dbw_tally t where (t.last_no, t.first_no, t.lineage) = (c.last_no, c.first_no, present)));
begin
  if cardinality(uncounted) > 0 and pg_try_advisory_xact_lock(6578807, hashtext('counting')) then
    insert into dbw.dbw_tally select c.last_no, c.first_no, present, dbw.count_chunk(c) from unnest(uncounted) c
    on conflict (last_no) do update set first_no = excluded.first_no, lineage = excluded.lineage, counts = excluded.counts;
  end if;
  return query
  select dbw.header(c.first_no, c.last_no, c.tx_last, c.tx, c.context), timestamptz_send(c.tx_at), c.tx_first,
         coalesce((select t.counts from dbw.dbw_tally t
                   where (t.last_no, t.first_no, t.lineage) = (c.last_no, c.first_no, present)), dbw.count_chunk(c))
  from dbw.chunks(from_no, to_no) c order by c.last_no;
end $$;

-- Deletes what is known of the operations up to a number, which have been deleted.
create or replace function dbw.trim_search(no bigint) returns void
language plpgsql volatile set search_path = pg_catalog, pg_temp as $$
begin
  delete from dbw.dbw_segment where segment <= no / 8192 + 1 and first_no <= no;
  delete from dbw.dbw_tally where last_no <= no;
end $$;
