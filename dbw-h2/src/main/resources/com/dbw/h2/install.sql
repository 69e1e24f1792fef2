CREATE SCHEMA IF NOT EXISTS dbw;
CREATE ALIAS IF NOT EXISTS dbw.dbw_transaction FOR 'com.dbw.h2.engine.Functions.transactionId';
CREATE ALIAS IF NOT EXISTS dbw.dbw_client FOR 'com.dbw.h2.engine.Functions.clientAddress';
CREATE ALIAS IF NOT EXISTS dbw.dbw_changes FOR 'com.dbw.h2.engine.Functions.changes';
CREATE ALIAS IF NOT EXISTS dbw.dbw_next_values FOR 'com.dbw.h2.engine.Functions.sequences';
CREATE ALIAS IF NOT EXISTS dbw.dbw_lock FOR 'com.dbw.h2.engine.Functions.lockTable';
CREATE ALIAS IF NOT EXISTS dbw.dbw_ddl FOR 'com.dbw.h2.engine.Functions.runDdl';
-- The rows that each table has gained or lost, by its trigger's count. See RowCounts.
CREATE TABLE IF NOT EXISTS dbw.dbw_count (counter VARCHAR_CASESENSITIVE, n BIGINT);
-- The operations that each undo took back.
CREATE TABLE IF NOT EXISTS dbw.dbw_undo (tx VARCHAR_CASESENSITIVE, first_no BIGINT, last_no BIGINT);
CREATE TABLE IF NOT EXISTS dbw.dbw_mark_sequence (
  mark_name VARCHAR_CASESENSITIVE,
  schema_name VARCHAR_CASESENSITIVE, sequence_name VARCHAR_CASESENSITIVE, next_value BIGINT);
-- Where a sequence stood before it was wound back, for an undo that brings its rows back.
CREATE TABLE IF NOT EXISTS dbw.dbw_rewind (
  tx VARCHAR_CASESENSITIVE, after_no BIGINT,
  schema_name VARCHAR_CASESENSITIVE, sequence_name VARCHAR_CASESENSITIVE, next_value BIGINT);
CREATE INDEX IF NOT EXISTS dbw.dbw_rewind_no ON dbw.dbw_rewind (after_no);
CREATE INDEX IF NOT EXISTS dbw.dbw_rewind_tx ON dbw.dbw_rewind (tx);
-- The last reset to each mark, from which the next one reads on.
CREATE TABLE IF NOT EXISTS dbw.dbw_checkpoint (
  mark_name VARCHAR_CASESENSITIVE, scope_id VARCHAR_CASESENSITIVE, marked_at VARCHAR_CASESENSITIVE,
  tx VARCHAR_CASESENSITIVE, after_no BIGINT, read_at VARCHAR_CASESENSITIVE);
