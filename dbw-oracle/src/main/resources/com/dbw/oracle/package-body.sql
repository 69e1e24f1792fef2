CREATE OR REPLACE PACKAGE BODY dbw_capture AS
  -- ${version}

  -- Whatever the session's language, territory and calendar, the text is the same.
  FUNCTION number_text(v IN NUMBER) RETURN VARCHAR2 IS
  BEGIN
    RETURN TO_CHAR(v, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''');
  END number_text;

  FUNCTION seconds_of(v IN DSINTERVAL_UNCONSTRAINED) RETURN NUMBER IS
  BEGIN
    RETURN EXTRACT(DAY FROM v) * 86400 + EXTRACT(HOUR FROM v) * 3600
      + EXTRACT(MINUTE FROM v) * 60 + EXTRACT(SECOND FROM v);
  END seconds_of;

  FUNCTION is_too_large(units IN NUMBER) RETURN BOOLEAN IS
  BEGIN
    RETURN units > 10000000;
  END is_too_large;

  -- LENGTH2 counts UTF-16 units, as a Unicode CLOB and Java do. With LENGTH, text would be lost.
  PROCEDURE spill(i IN OUT NOCOPY row_image) IS
  BEGIN
    IF i.spilled IS NULL THEN
      DBMS_LOB.CREATETEMPORARY(i.spilled, TRUE);
    END IF;
    IF i.pending IS NOT NULL THEN
      DBMS_LOB.WRITEAPPEND(i.spilled, LENGTH2(i.pending), i.pending);
      i.pending := NULL;
    END IF;
  END spill;

  PROCEDURE add_text(i IN OUT NOCOPY row_image, v IN VARCHAR2) IS
  BEGIN
    IF LENGTHB(i.pending) + LENGTHB(v) > 16000 THEN
      spill(i);
    END IF;
    i.pending := i.pending || v;
  END add_text;

  PROCEDURE put_unknown(i IN OUT NOCOPY row_image) IS
  BEGIN
    add_text(i, '?');
  END put_unknown;

  PROCEDURE put_text(i IN OUT NOCOPY row_image, v IN VARCHAR2) IS
  BEGIN
    IF v IS NULL THEN
      add_text(i, '-');
    ELSE
      add_text(i, TO_CHAR(LENGTH2(v)) || ':');
      add_text(i, v);
    END IF;
  END put_text;

  PROCEDURE put_number(i IN OUT NOCOPY row_image, v IN NUMBER) IS
  BEGIN
    put_text(i, number_text(v));
  END put_number;

  PROCEDURE put_float(i IN OUT NOCOPY row_image, v IN BINARY_FLOAT) IS
  BEGIN
    put_text(i, CASE WHEN v IS NOT NULL THEN RAWTOHEX(UTL_RAW.CAST_FROM_BINARY_FLOAT(v)) END);
  END put_float;

  PROCEDURE put_double(i IN OUT NOCOPY row_image, v IN BINARY_DOUBLE) IS
  BEGIN
    put_text(i, CASE WHEN v IS NOT NULL THEN RAWTOHEX(UTL_RAW.CAST_FROM_BINARY_DOUBLE(v)) END);
  END put_double;

  PROCEDURE put_date(i IN OUT NOCOPY row_image, v IN DATE) IS
  BEGIN
    put_text(i, TO_CHAR(v, 'SYYYY-MM-DD HH24:MI:SS', 'NLS_CALENDAR=GREGORIAN'));
  END put_date;

  PROCEDURE put_timestamp(i IN OUT NOCOPY row_image, v IN TIMESTAMP_UNCONSTRAINED) IS
  BEGIN
    put_text(i, TO_CHAR(v, 'SYYYY-MM-DD HH24:MI:SS.FF9', 'NLS_CALENDAR=GREGORIAN'));
  END put_timestamp;

  PROCEDURE put_zoned(i IN OUT NOCOPY row_image, v IN TIMESTAMP_TZ_UNCONSTRAINED) IS
  BEGIN
    IF v IS NULL THEN
      put_text(i, NULL);
    ELSE
      put_text(i,
        TO_CHAR(v, 'SYYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM', 'NLS_CALENDAR=GREGORIAN')
          || ' ' || TO_CHAR(v, 'TZR'));
    END IF;
  END put_zoned;

  PROCEDURE put_utc(i IN OUT NOCOPY row_image, v IN TIMESTAMP_TZ_UNCONSTRAINED) IS
  BEGIN
    put_timestamp(i, SYS_EXTRACT_UTC(v));
  END put_utc;

  PROCEDURE put_months(i IN OUT NOCOPY row_image, v IN YMINTERVAL_UNCONSTRAINED) IS
  BEGIN
    put_number(i, EXTRACT(YEAR FROM v) * 12 + EXTRACT(MONTH FROM v));
  END put_months;

  PROCEDURE put_seconds(i IN OUT NOCOPY row_image, v IN DSINTERVAL_UNCONSTRAINED) IS
  BEGIN
    put_number(i, seconds_of(v));
  END put_seconds;

  PROCEDURE put_blob(i IN OUT NOCOPY row_image, v IN BLOB) IS
    total INTEGER := DBMS_LOB.GETLENGTH(v);
    done INTEGER := 0;
  BEGIN
    IF total IS NULL THEN
      put_text(i, NULL);
    ELSIF is_too_large(total) THEN
      put_unknown(i);
    ELSE
      add_text(i, TO_CHAR(2 * total) || ':');
      WHILE done < total LOOP
        add_text(i, RAWTOHEX(DBMS_LOB.SUBSTR(v, 8000, done + 1)));
        done := done + 8000;
      END LOOP;
    END IF;
  END put_blob;

  PROCEDURE put_raw(i IN OUT NOCOPY row_image, v IN RAW) IS
  BEGIN
    IF v IS NULL THEN
      put_text(i, NULL);
    ELSIF UTL_RAW.LENGTH(v) > 8000 THEN
      put_blob(i, TO_BLOB(v));
    ELSE
      put_text(i, RAWTOHEX(v));
    END IF;
  END put_raw;

  -- National text goes as UTF-16 in hex: the database's character set may lack its characters.
  PROCEDURE put_ntext(i IN OUT NOCOPY row_image, v IN NVARCHAR2) IS
  BEGIN
    put_raw(i, UTL_I18N.STRING_TO_RAW(v, 'AL16UTF16'));
  END put_ntext;

  PROCEDURE put_clob(i IN OUT NOCOPY row_image, v IN CLOB) IS
    total INTEGER := DBMS_LOB.GETLENGTH(v);
  BEGIN
    IF total IS NULL THEN
      put_text(i, NULL);
    ELSIF is_too_large(total) THEN
      put_unknown(i);
    ELSE
      add_text(i, TO_CHAR(total) || ':');
      IF total > 0 THEN
        spill(i);
        DBMS_LOB.APPEND(i.spilled, v);
      END IF;
    END IF;
  END put_clob;

  PROCEDURE put_nclob(i IN OUT NOCOPY row_image, v IN NCLOB) IS
    total INTEGER := DBMS_LOB.GETLENGTH(v);
    encoded BLOB;
    to_offset INTEGER := 1;
    from_offset INTEGER := 1;
    lang_context INTEGER := DBMS_LOB.DEFAULT_LANG_CTX;
    lost INTEGER;
  BEGIN
    IF total IS NULL THEN
      put_text(i, NULL);
    ELSIF total = 0 THEN
      add_text(i, '0:');
    ELSIF is_too_large(2 * total) THEN
      put_unknown(i);
    ELSE
      DBMS_LOB.CREATETEMPORARY(encoded, TRUE);
      DBMS_LOB.CONVERTTOBLOB(encoded, v, DBMS_LOB.LOBMAXSIZE, to_offset, from_offset,
        NLS_CHARSET_ID('AL16UTF16'), lang_context, lost);
      put_blob(i, encoded);
      DBMS_LOB.FREETEMPORARY(encoded);
    END IF;
  END put_nclob;

  PROCEDURE forget(i IN OUT NOCOPY row_image) IS
  BEGIN
    IF i.spilled IS NOT NULL THEN
      DBMS_LOB.FREETEMPORARY(i.spilled);
    END IF;
    i.spilled := NULL;
    i.pending := NULL;
  END forget;

  -- Most rows first meet a LOB here. Malformed text or a full temporary tablespace must not fail
  -- the application's statement.
  PROCEDURE seal(i IN OUT NOCOPY row_image) IS
  BEGIN
    IF i.pending IS NOT NULL THEN
      spill(i);
    END IF;
  EXCEPTION
    WHEN OTHERS THEN
      forget(i);
  END seal;

  PROCEDURE log_change(
    p_layout IN VARCHAR2,
    p_op IN VARCHAR2,
    old_row IN OUT NOCOPY row_image,
    new_row IN OUT NOCOPY row_image) IS
    v_tx VARCHAR2(200) := DBMS_TRANSACTION.LOCAL_TRANSACTION_ID(TRUE);
    v_at NUMBER :=
      1000000 * seconds_of(SYS_EXTRACT_UTC(SYSTIMESTAMP) - TIMESTAMP '1970-01-01 00:00:00');
  BEGIN
    seal(old_row);
    seal(new_row);
    INSERT INTO dbw_log (id, op_no, tx, made_at, op, layout_id,
      db_user, app, client, session_id, tag, old_image, new_image)
    VALUES (dbw_log_ids.NEXTVAL, 0, v_tx, v_at, p_op, p_layout,
      SYS_CONTEXT('USERENV', 'SESSION_USER'), SYS_CONTEXT('USERENV', 'MODULE'),
      SYS_CONTEXT('USERENV', 'HOST'), SYS_CONTEXT('USERENV', 'SESSIONID'),
      SYS_CONTEXT('USERENV', 'CLIENT_IDENTIFIER'), old_row.spilled, new_row.spilled);
    forget(old_row);
    forget(new_row);
  END log_change;
END dbw_capture;
