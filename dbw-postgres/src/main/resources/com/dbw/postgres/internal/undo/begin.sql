BEGIN ISOLATION LEVEL READ COMMITTED; -- With psql, -v ON_ERROR_STOP=1 gives the exit status.
SET LOCAL client_encoding = 'UTF8'; SET LOCAL lock_timeout = '10s'; SET LOCAL row_security = off; SET LOCAL jit = off;
DO $dbw$ BEGIN PERFORM set_config(name, boot_val, true) FROM pg_settings WHERE setting <> boot_val AND name IN
  ('statement_timeout', 'transaction_timeout', 'session_replication_role', 'xmloption', 'array_nulls'); END $dbw$;
