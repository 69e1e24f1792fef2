create type mood as enum ('sad', 'so so', 'NULL', '');
create type pair as (n int, gone text, t text, m mood, a int[]);
alter type pair drop attribute gone;
create type nest as (p pair, ps pair[], r daterange);
create domain positive as numeric(12, 3) check (value > 0);
create domain tags as text[];
create type textrange as range (subtype = text);
create type smallrange as range (subtype = smallint);

create table numbers (s smallint, i int, b bigint, n numeric, r real, d float8, m money, o oid, y boolean);
create table texts (t text, v varchar(20), c char(5), n name, q "char", b bytea, bits varbit, one bit(3), x xml, u uuid, l tsvector);
create table times (d date, t time, z timetz, s timestamp, sz timestamptz, i interval);
create table documents (j json, b jsonb);
create table arrays (i int[], t text[], n numeric[], b boolean[], f float8[], x box[], m mood[], u uuid[], s smallint[], j jsonb[], z timetz[]);
create table own (m mood, p pair, n nest, d positive, ds positive[], t tags);
create table ranges (i int4range, b int8range, n numrange, d daterange, s tstzrange, t textrange, sm smallrange, a numrange[]);
create table networks (i inet, c cidr, m macaddr, e macaddr8, l pg_lsn);
create table figures (p point, s lseg, b box, l line, c circle);
create table nothing ();
