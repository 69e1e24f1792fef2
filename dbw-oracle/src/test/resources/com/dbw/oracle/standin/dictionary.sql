-- As much of Oracle's dictionary as dbw reads, over H2's own.
CREATE SCHEMA app;
CREATE DOMAIN app.caseless_text AS VARCHAR_IGNORECASE(20);
CREATE TABLE plsql (name VARCHAR(200), type VARCHAR(20), table_name VARCHAR(200),
  enabled VARCHAR(10), text VARCHAR(100000), error VARCHAR(200), PRIMARY KEY (name, type));
CREATE TABLE rejected (fragment VARCHAR(200));
-- What a test sets: the version, tables with an open transaction, new segments, RESERVABLE columns.
CREATE TABLE server_version AS SELECT 19 major;
CREATE TABLE pending_dml (table_name VARCHAR(200));
CREATE TABLE truncated (name VARCHAR(200));
CREATE TABLE reservable (name VARCHAR(200));
CREATE ALIAS standard_hash DETERMINISTIC FOR 'com.dbw.oracle.standin.StandInDriver.hash';
CREATE ALIAS sys_context FOR 'com.dbw.oracle.standin.StandInDriver.context';

CREATE TABLE all_tab_privs (grantee VARCHAR(200), table_schema VARCHAR(200),
  table_name VARCHAR(200), privilege VARCHAR(200));
CREATE TABLE all_col_privs AS SELECT * FROM all_tab_privs;
CREATE TABLE all_users AS SELECT 'APP' username, 'N' oracle_maintained;
CREATE TABLE session_privs AS SELECT 'CREATE TRIGGER' privilege;
CREATE TABLE all_external_tables (owner VARCHAR(200), table_name VARCHAR(200));
CREATE TABLE all_queue_tables (owner VARCHAR(200), queue_table VARCHAR(200));
CREATE TABLE all_mviews (owner VARCHAR(200), container_name VARCHAR(200));

CREATE VIEW all_objects AS
SELECT ORA_HASH(table_name) object_id, table_schema owner, table_name object_name,
  REPLACE(table_type, 'BASE ', '') object_type, TIMESTAMP '2020-01-01 00:00:00' last_ddl_time,
  'N' oracle_maintained, 'N' secondary,
  1 + (SELECT COUNT(*) FROM truncated WHERE name = table_name) data_object_id
FROM information_schema.tables WHERE table_schema = 'APP';

CREATE VIEW all_tables AS
SELECT owner, object_name table_name, 'NO' nested, 'N' temporary, CAST(NULL AS VARCHAR) iot_type
FROM all_objects WHERE object_type = 'TABLE';

CREATE VIEW all_tab_cols AS
SELECT table_schema owner, table_name, column_name, ordinal_position internal_column_id,
  DECODE(data_type, 'CHARACTER VARYING', 'VARCHAR2', 'CHARACTER LARGE OBJECT', 'CLOB',
    'VARCHAR_IGNORECASE', 'VARCHAR2', 'NUMBER') data_type,
  CAST(NULL AS VARCHAR) data_type_owner, numeric_precision data_precision,
  numeric_scale data_scale, 'YES' user_generated, 'NO' virtual_column,
  CASE WHEN column_name IN (SELECT name FROM reservable) THEN 'YES' ELSE 'NO' END reservable_column
FROM information_schema.columns WHERE table_schema = 'APP';

CREATE VIEW all_constraints AS
SELECT k.table_schema owner, k.table_name, k.constraint_name, 'ENABLED' status,
  DECODE(k.constraint_type, 'PRIMARY KEY', 'P', 'FOREIGN KEY', 'R', 'U') constraint_type,
  r.unique_constraint_schema r_owner, r.unique_constraint_name r_constraint_name,
  REPLACE(r.delete_rule, 'RESTRICT', 'NO ACTION') delete_rule
FROM information_schema.table_constraints k
LEFT JOIN information_schema.referential_constraints r ON r.constraint_name = k.constraint_name
WHERE k.table_schema = 'APP';

CREATE VIEW all_cons_columns AS
SELECT constraint_schema owner, constraint_name, column_name, ordinal_position position
FROM information_schema.key_column_usage WHERE constraint_schema = 'APP';

CREATE VIEW user_objects AS
SELECT object_name, object_type, 'VALID' status FROM all_objects
UNION ALL SELECT sequence_name, 'SEQUENCE', 'VALID' FROM information_schema.sequences
UNION ALL SELECT index_name, 'INDEX', 'VALID' FROM information_schema.indexes
UNION ALL SELECT name, type, NVL2(error, 'INVALID', 'VALID') FROM plsql;

CREATE VIEW user_triggers AS
SELECT name trigger_name, 'APP' table_owner, table_name, enabled status,
  REGEXP_SUBSTR(text, 'AFTER .*? ON', 1, 1, 'n') triggering_event
FROM plsql WHERE type = 'TRIGGER';

CREATE VIEW all_triggers AS SELECT * FROM user_triggers;
CREATE VIEW user_source AS SELECT name, type, text FROM plsql;
CREATE VIEW user_errors AS
SELECT name, type, error text, 'ERROR' attribute, 1 sequence FROM plsql WHERE error IS NOT NULL;
