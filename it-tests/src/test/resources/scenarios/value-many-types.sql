-- Each kind of type keeps its canonical text, and undo writes it back.

-- setup
create type mood as enum ('so so');
create type pair as (a text, b int[]);
create domain small as smallint check (value > 0);
create domain smaller as small;
create table t(id smaller primary key, c char(3), bits bit(3), m money, e mood, p pair, ps pair[], r tstzrange,
               n inet, x xml, u uuid, tz timetz, f real, rel regclass, words tsvector, ch "char", j json);
insert into t values (1, 'a', b'101', 1234.5, 'so so', row('x "y"', '{1}'), array[row('', null)::pair],
  '[2024-01-01 01:00+01,infinity)', '10.0.0.1', '<a>&amp;</a>b', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11',
  '10:00+02', '-0', 't', 'a:1 b', 'x', ' {"a" : 1,"a":2}');

-- action
delete from t;

-- expect
-- {"before":{"id":1,"c":"a  ","bits":"101","m":"$1,234.50","e":"so so","p":"(\"x \"\"y\"\"\",{1})","ps":"{\"(\\\"\\\",)\"}","r":"[\"2024-01-01 00:00:00+00\",infinity)","n":"10.0.0.1","x":"<a>&amp;</a>b","u":"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11","tz":"10:00:00+02","f":-0,"rel":"public.t","words":"'a':1 'b'","ch":"x","j":" {\"a\" : 1,\"a\":2}"}}

-- undo: restores
