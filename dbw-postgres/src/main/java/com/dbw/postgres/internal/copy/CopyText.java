package com.dbw.postgres.internal.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.spi.EventTable.Entry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Sends events in COPY's text format, which suits an existing table whatever its column types. */
final class CopyText {
  /** Small, so that the server parses one piece while the next is written. */
  private static final int PIECE = 1 << 15;

  private final CopyIn copy;
  private final byte[] buffer = new byte[PIECE];
  private int size;

  private CopyText(CopyIn copy) {
    this.copy = copy;
  }

  static void send(Connection connection, String quotedTable, List<Entry> events)
      throws SQLException {
    CopyIn copy =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn(
                "copy %s (source, semantics, name, seq, psn, \"timestamp\", payload) from stdin"
                    .formatted(quotedTable));
    try {
      CopyText text = new CopyText(copy);
      for (Entry event : events) {
        text.row(event);
      }
      text.flush();
      copy.endCopy();
    } finally {
      // Only a lost connection leaves it active, and the driver would wait for its end for ever.
      if (copy.isActive()) {
        connection.abort(Runnable::run);
      }
    }
  }

  private void row(Entry event) throws SQLException {
    field(event.source());
    field(event.semantics());
    field(event.name());
    field(Long.toString(event.seq()));
    field(Long.toString(event.psn()));
    field(Long.toString(event.timestamp()));
    byte[] payload = event.payload();
    if (payload == null) {
      put('\\');
      put('N');
    } else {
      escaped(payload);
    }
    put('\n');
  }

  private void field(String text) throws SQLException {
    escaped(text.getBytes(UTF_8));
    put('\t');
  }

  private void escaped(byte[] bytes) throws SQLException {
    int start = 0;
    for (int i = 0; i < bytes.length; i++) {
      byte next = bytes[i];
      if (next == '\\' || (next <= '\r' && (next == '\t' || next == '\n' || next == '\r'))) {
        plain(bytes, start, i);
        put('\\');
        put("tnr\\".charAt("\t\n\r\\".indexOf(next)));
        start = i + 1;
      }
    }
    plain(bytes, start, bytes.length);
  }

  private void plain(byte[] bytes, int from, int to) throws SQLException {
    for (int start = from; start < to; ) {
      if (size == PIECE) {
        flush();
      }
      int count = Math.min(to - start, PIECE - size);
      System.arraycopy(bytes, start, buffer, size, count);
      size += count;
      start += count;
    }
  }

  private void put(char ascii) throws SQLException {
    if (size == PIECE) {
      flush();
    }
    buffer[size++] = (byte) ascii;
  }

  private void flush() throws SQLException {
    copy.writeToCopy(buffer, 0, size);
    copy.flushCopy();
    size = 0;
  }
}
