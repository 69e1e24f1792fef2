CREATE OR REPLACE PACKAGE dbw_capture AUTHID DEFINER AS
  -- No variables here or in the body: recompiling a package that has any fails the next
  -- statement of each session with ORA-04068.
  TYPE row_image IS RECORD (pending VARCHAR2(32767 BYTE), spilled CLOB);

  PROCEDURE put_unknown(i IN OUT NOCOPY row_image);
  PROCEDURE put_text(i IN OUT NOCOPY row_image, v IN VARCHAR2);
  PROCEDURE put_number(i IN OUT NOCOPY row_image, v IN NUMBER);
  PROCEDURE put_float(i IN OUT NOCOPY row_image, v IN BINARY_FLOAT);
  PROCEDURE put_double(i IN OUT NOCOPY row_image, v IN BINARY_DOUBLE);
  PROCEDURE put_date(i IN OUT NOCOPY row_image, v IN DATE);
  PROCEDURE put_timestamp(i IN OUT NOCOPY row_image, v IN TIMESTAMP_UNCONSTRAINED);
  PROCEDURE put_zoned(i IN OUT NOCOPY row_image, v IN TIMESTAMP_TZ_UNCONSTRAINED);
  PROCEDURE put_utc(i IN OUT NOCOPY row_image, v IN TIMESTAMP_TZ_UNCONSTRAINED);
  PROCEDURE put_months(i IN OUT NOCOPY row_image, v IN YMINTERVAL_UNCONSTRAINED);
  PROCEDURE put_seconds(i IN OUT NOCOPY row_image, v IN DSINTERVAL_UNCONSTRAINED);
  PROCEDURE put_raw(i IN OUT NOCOPY row_image, v IN RAW);
  PROCEDURE put_ntext(i IN OUT NOCOPY row_image, v IN NVARCHAR2);
  PROCEDURE put_blob(i IN OUT NOCOPY row_image, v IN BLOB);
  PROCEDURE put_clob(i IN OUT NOCOPY row_image, v IN CLOB);
  PROCEDURE put_nclob(i IN OUT NOCOPY row_image, v IN NCLOB);
  PROCEDURE forget(i IN OUT NOCOPY row_image);
  PROCEDURE log_change(
    p_layout IN VARCHAR2,
    p_op IN VARCHAR2,
    old_row IN OUT NOCOPY row_image,
    new_row IN OUT NOCOPY row_image);
END dbw_capture;
