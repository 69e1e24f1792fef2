CREATE SCHEMA IF NOT EXISTS dbw;
CREATE ALIAS IF NOT EXISTS dbw.dbw_transaction FOR 'com.dbw.h2.engine.Functions.transactionId';
CREATE ALIAS IF NOT EXISTS dbw.dbw_client FOR 'com.dbw.h2.engine.Functions.clientAddress';
CREATE ALIAS IF NOT EXISTS dbw.dbw_changes FOR 'com.dbw.h2.engine.Functions.changes';
CREATE ALIAS IF NOT EXISTS dbw.dbw_lock FOR 'com.dbw.h2.engine.Functions.lockTable';
CREATE ALIAS IF NOT EXISTS dbw.dbw_ddl FOR 'com.dbw.h2.engine.Functions.runDdl';
-- The rows that each table has gained or lost, by its trigger's count. See RowCounts.
CREATE TABLE IF NOT EXISTS dbw.dbw_count (counter VARCHAR_CASESENSITIVE, n BIGINT);
