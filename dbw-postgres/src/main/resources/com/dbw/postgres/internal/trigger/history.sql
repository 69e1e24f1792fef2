-- Waiting for numbered records, reading them and deleting them.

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

-- Whole chunks that weigh about a megabyte. Each starts with a row of op 'C', whose image is its header.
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
    where so_far >= 1048576 or last_no >= up_to order by last_no limit 1);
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
  perform dbw.trim_search(no);
end $$;
