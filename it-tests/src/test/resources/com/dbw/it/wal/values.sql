select setseed(0.25);

insert into numbers values
  (-32768, -2147483648, -9223372036854775808, 'NaN', 'NaN', 'NaN', '-92233720368547758.08', 4294967295, true),
  (32767, 2147483647, 9223372036854775807, 0, 'Infinity', '-Infinity', 1234567.89, 0, false),
  (0, 0, 0, 0.000, '-0', '-0', 0, 1, null), (1, 1, 1, 1e300, 1e-45, 5e-324, -0.05, 2, null),
  (1, 1, 1, -1e-300, 3.4028235e38, 1.7976931348623157e308, 1, 2, null), (1, 1, 1, 10000, 100000, 1e23, 1, 2, null),
  (1, 1, 1, 0.0001, 1000000, 1e15, 1, 2, null), (1, 1, 1, 99990000.00001000, 0.0001, 0.00001, 1, 2, null);
insert into numbers (n, r, d)
select round(((random() - 0.5) * 10 ^ (random() * 40 - 20))::numeric, (random() * 70)::int),
       (random() - 0.5) * 10 ^ (random() * 70 - 35), (random() - 0.5) * 10 ^ (random() * 600 - 300)
from generate_series(1, 1000);
insert into numbers (r, d) select random() * 10 ^ (n % 12), random() * 10 ^ (n % 24) from generate_series(1, 1500) n;
insert into numbers (r, d) select 2 ^ (n % 127), 2 ^ n from generate_series(-1074, 1023, 1) n;
insert into numbers (r, d) select (n % 97 || 'e' || n % 31)::real, (n % 89 || 'e' || n % 41)::float8 from generate_series(1, 1000) n;

insert into texts values
  ('', '', '', '', '', '', '', '101', '<a b="c">d</a>', '00000000-0000-0000-0000-000000000000', ''),
  (E'a "b" \\ \n\t ü 日本 🙂', 'NULL', 'ab', 'nämé', 'x', '\x00ff10', '1011001110', '000', 'text', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
   $$'it''s':1A,2,300C 'b\\c' fat:16383B z$$);
insert into texts (t, b, l)
select repeat(md5(n::text), n * n), convert_to(repeat('ab', n * 90), 'UTF8'), to_tsvector('english', repeat('The fat cats ate ' || n, n))
from generate_series(1, 60, 3) n;

insert into times values
  ('infinity', '24:00', '24:00+15:59', 'infinity', '-infinity', '0'),
  ('-infinity', '00:00', '01:02:03.000004-07:30:15', '4713-01-01 00:00 BC', '0001-12-31 23:59:59.999999+00 BC', '-178000000 years'),
  ('4713-01-01 BC', '23:59:59.999999', '12:00+00', '294276-12-31 23:59:59.999999', '1999-12-31 23:59:59.5+00', '1 year 1 mon 1 day 00:00:01'),
  ('5874897-12-31', '12:00:00.10', '12:00-01', '0099-01-01', '2000-01-01+00', '-1 year -1 mon +1 day -2000000000:00:54'),
  ('0001-01-01', null, null, null, null, '-1 day +00:00:00.000001');
insert into times
select date '2000-01-01' + (random() * 2e6 - 1e6)::int, time '00:00' + random() * interval '1 day', null,
       timestamp '2000-01-01' + (random() - 0.5) * interval '5000 years', now() - random() * interval '90 years',
       make_interval(months => (random() * 50 - 25)::int * (n % 2), days => (random() * 4 - 2)::int, secs => (random() - 0.5) * 1e6 * (n % 3))
from generate_series(1, 300) n;

insert into documents select d::json, d::jsonb from unnest(array[
  'null', 'true', '1.50', '"a"', '""', '[]', '{}', '[[], {}, [null]]', '-1e-20', '1e40',
  '{"bb": 1,  "a": {"x": [1, "two", 3.0, false]}, "": "\"\\\/\b\f\n\r\t\u0001\u007f é 🙂"}']) d;
insert into documents (b) select jsonb_object_agg('k' || n, jsonb_build_array(n, repeat('x', n % 7), n / 3.0)) from generate_series(1, 900) n;

insert into arrays values
  ('{}', '{"",NULL,"NULL","null","a b","a,b","{","\"","\\",é," "}', '{1.50,NaN,NULL}', '{t,f,NULL}', '{1e100,-0}',
   '{(1,1),(0,0);(2,2),(1,1)}', '{sad,"so so","NULL",""}', '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}', '{1,2,3}',
   array['{"a": [1]}', '1']::jsonb[], '{12:00+01,13:00-02}'),
  ('{{1,2},{3,NULL}}', '[0:1][-2:-1]={{a,b},{c,d}}', '[5:5]={1}', '{{{t}},{{f}}}', '{NULL}', null, null, null, null, null, null);
insert into arrays (i, t) select array_agg(nullif(n % 5, 0)), array_agg(repeat('x', n % 200)) from generate_series(1, 3000) n;

insert into own values
  ('so so', row(1, 'a "b" \ (c)', 'sad', '{1,2}'), row(row(null, '', 'NULL', null), array[row(2, 'x y', '', '{}')::pair, null], 'empty'),
   1.5, '{1,2.25}', '{a,"b c"}'),
  ('', row(null, null, null, null), row(null, null, '[2020-01-01,)'), null, null, '{}'),
  ('NULL', row(1, repeat('long ', 2000), 'sad', null), null, null, null, null);

insert into ranges values
  ('empty', '(,)', '(1.5,2.50]', '[2020-01-01,infinity]', '[2020-01-01 10:00+02,2021-01-01)', '["a b","z\"]")', '[1,2]', '{"[1,2)",empty}'),
  ('[1,5]', '[-5,)', '(,0)', '(,2020-01-01)', '(,)', '["",a]', '(,3)', null),
  (null, '[1,9)', null, null, null, textrange('a', repeat('b', 300)), null, null);

insert into networks values
  ('192.168.0.1', '10.0.0.0/8', '08:00:2b:01:02:03', '08:00:2b:01:02:03:04:05', '16/B374D848'),
  ('10.1.2.3/8', '1.2.3.4/32', null, null, '0/0'), ('0.0.0.0/0', '2001:db8::/32', null, null, 'FFFFFFFF/FFFFFFFF');
insert into networks (i, c)
select a::inet, a::cidr from (
  select (select string_agg(case when n >> w & 1 = 1 then word else '0' end, ':' order by w) from generate_series(0, 7) w)
  from generate_series(0, 255) n, unnest(array['1', 'ffff']) word) addresses (a);

insert into figures values ('(1.5,-2)', '[(0,0),(1e20,1)]', '(0,0),(1,1)', '{1,-1,0}', '<(0,0),2.5>');
insert into nothing default values;

update documents set j = '1';
delete from own;
delete from texts;
