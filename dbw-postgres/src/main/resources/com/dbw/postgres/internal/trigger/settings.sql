-- Whether a session's settings give a table's rows their exact text. Pinning the settings for each
-- row costs as much as storing it, and most tables depend on few of them.

-- The settings on which the text of a table's rows depends. 'all' stands for a type that is not
-- listed here, and for a snapshot that may show the table as it was before a migration.
-- A domain has the output function of its base type.
create or replace function dbw.output_settings(rel oid) returns text[]
language plpgsql volatile set plan_cache_mode = force_generic_plan as $$
declare
  settings text[] := '{}';
  output text;
begin
  if current_setting('transaction_isolation') <> 'read committed' then
    return '{all}';
  end if;
  for output in
    select (select case t.typoutput when 'array_out'::regproc then (select typoutput from pg_type where oid = t.typelem)
                                    else t.typoutput end::text
            from pg_type t where t.oid = atttypid)
    from pg_attribute
    where attrelid = rel and attnum > 0 and not attisdropped
  loop
    settings := settings || case
      when output = any ('{boolout,int2out,int4out,int8out,numeric_out,textout,varcharout,bpcharout,uuid_out,
                           json_out,jsonb_out,enum_out,inet_out,cidr_out,tsvectorout,time_out,timetz_out}') then '{}'
      when output in ('date_out', 'timestamp_out') then '{datestyle}'
      when output = 'timestamptz_out' then '{datestyle,timezone}'
      when output = 'interval_out' then '{intervalstyle}'
      when output in ('float4out', 'float8out') then '{extra_float_digits}'
      when output = 'byteaout' then '{bytea_output}'
      else '{all}'::text[] end;
  end loop;
  return case when found then settings else '{all}' end;
end $$;

-- Declared immutable, so that a writer's plan keeps only the tests that its table needs.
create or replace function dbw.depends_on(sample anyelement, setting text) returns boolean
language plpgsql immutable as $$
begin
  return setting = any (dbw.output_settings(dbw.relation_of(pg_typeof(sample))));
end $$;
