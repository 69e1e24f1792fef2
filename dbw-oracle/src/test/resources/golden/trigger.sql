CREATE TRIGGER DBW$548CF52A7F3331D7BEFBE9CC
AFTER INSERT OR UPDATE OR DELETE ON "APP"."Every {type}?"
FOR EACH ROW DISABLE
DECLARE
  -- Made by dbw, and removed by dbw -p.
  o dbw_capture.row_image;
  n dbw_capture.row_image;
  op VARCHAR2(1) := 'U';
BEGIN
  IF INSERTING THEN
    op := 'I';
  ELSIF DELETING THEN
    op := 'D';
  END IF;
  BEGIN
    IF op <> 'I' THEN
      dbw_capture.put_number(o, :OLD."a NUMBER");
      dbw_capture.put_number(o, :OLD."a FLOAT");
      dbw_capture.put_float(o, :OLD."a BINARY_FLOAT");
      dbw_capture.put_double(o, :OLD."a BINARY_DOUBLE");
      dbw_capture.put_text(o, :OLD."a VARCHAR2");
      dbw_capture.put_text(o, :OLD."a CHAR");
      dbw_capture.put_ntext(o, :OLD."a NVARCHAR2");
      dbw_capture.put_date(o, :OLD."a DATE");
      dbw_capture.put_timestamp(o, :OLD."a TIMESTAMP(9)");
      dbw_capture.put_timestamp(o, :OLD."a TIMESTAMP(6)");
      dbw_capture.put_zoned(o, :OLD."a TIMESTAMP(6) WITH TIME ZONE");
      dbw_capture.put_utc(o, :OLD."a TIMESTAMP(6) WITH LOCAL TIME ZONE");
      dbw_capture.put_months(o, :OLD."a INTERVAL YEAR(4) TO MONTH");
      dbw_capture.put_seconds(o, :OLD."a INTERVAL DAY(3) TO SECOND(6)");
      dbw_capture.put_raw(o, :OLD."a RAW");
      dbw_capture.put_blob(o, :OLD."a BLOB");
      dbw_capture.put_clob(o, :OLD."a CLOB");
      dbw_capture.put_nclob(o, :OLD."a NCLOB");
      dbw_capture.put_text(o, ROWIDTOCHAR(:OLD."a ROWID"));
      dbw_capture.put_text(o, :OLD."a UROWID");
      dbw_capture.put_clob(o, CASE WHEN :OLD."a XMLTYPE" IS NOT NULL THEN :OLD."a XMLTYPE".getClobVal() END);
      dbw_capture.put_clob(o, JSON_SERIALIZE(:OLD."a JSON" RETURNING CLOB));
      dbw_capture.put_text(o, CASE WHEN :OLD."a BOOLEAN" THEN 'true' WHEN NOT :OLD."a BOOLEAN" THEN 'false' END);
      dbw_capture.put_unknown(o);
      dbw_capture.put_unknown(o);
    END IF;
    IF op <> 'D' THEN
      dbw_capture.put_number(n, :NEW."a NUMBER");
      dbw_capture.put_number(n, :NEW."a FLOAT");
      dbw_capture.put_float(n, :NEW."a BINARY_FLOAT");
      dbw_capture.put_double(n, :NEW."a BINARY_DOUBLE");
      dbw_capture.put_text(n, :NEW."a VARCHAR2");
      dbw_capture.put_text(n, :NEW."a CHAR");
      dbw_capture.put_ntext(n, :NEW."a NVARCHAR2");
      dbw_capture.put_date(n, :NEW."a DATE");
      dbw_capture.put_timestamp(n, :NEW."a TIMESTAMP(9)");
      dbw_capture.put_timestamp(n, :NEW."a TIMESTAMP(6)");
      dbw_capture.put_zoned(n, :NEW."a TIMESTAMP(6) WITH TIME ZONE");
      dbw_capture.put_utc(n, :NEW."a TIMESTAMP(6) WITH LOCAL TIME ZONE");
      dbw_capture.put_months(n, :NEW."a INTERVAL YEAR(4) TO MONTH");
      dbw_capture.put_seconds(n, :NEW."a INTERVAL DAY(3) TO SECOND(6)");
      dbw_capture.put_raw(n, :NEW."a RAW");
      dbw_capture.put_blob(n, :NEW."a BLOB");
      dbw_capture.put_clob(n, :NEW."a CLOB");
      dbw_capture.put_nclob(n, :NEW."a NCLOB");
      dbw_capture.put_text(n, ROWIDTOCHAR(:NEW."a ROWID"));
      dbw_capture.put_text(n, :NEW."a UROWID");
      dbw_capture.put_clob(n, CASE WHEN :NEW."a XMLTYPE" IS NOT NULL THEN :NEW."a XMLTYPE".getClobVal() END);
      dbw_capture.put_clob(n, JSON_SERIALIZE(:NEW."a JSON" RETURNING CLOB));
      dbw_capture.put_text(n, CASE WHEN :NEW."a BOOLEAN" THEN 'true' WHEN NOT :NEW."a BOOLEAN" THEN 'false' END);
      dbw_capture.put_unknown(n);
      dbw_capture.put_unknown(n);
    END IF;
  EXCEPTION
    WHEN OTHERS THEN
      -- The application's statement goes on, and the values show as not known.
      dbw_capture.forget(o);
      dbw_capture.forget(n);
  END;
  dbw_capture.log_change('548cf52a7f3331d7befbe9cc', op, o, n);
END;
