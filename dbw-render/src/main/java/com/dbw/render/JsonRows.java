package com.dbw.render;

import com.dbw.Column;
import com.dbw.Row;
import com.dbw.Table;
import java.io.OutputStream;

/** One object for each row, with the values of {@link JsonFormat}. */
final class JsonRows implements RowsFormat {
  private final JsonBuffer out;

  JsonRows(OutputStream stream) {
    this.out = new JsonBuffer(stream);
  }

  @Override
  public void row(Row row) {
    String separator = "";
    out.raw('{');
    for (int i = 0; i < row.values().size(); i++) {
      Column column = row.table().columns().get(i);
      if (!row.get(i).isUnknown()) {
        out.raw(separator);
        out.string(column.name());
        out.raw(':');
        JsonValues.write(out, row.get(i), column.kind());
        separator = ",";
      }
    }
    out.raw('}');
    out.endLine();
  }

  @Override
  public void finish(Table table) {
    out.flush();
  }
}
