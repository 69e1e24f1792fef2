package com.dbw.internal.source.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.config.Query;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * A baseline on disk: magic bytes, the format's version, the query, the layout, the packed rows,
 * and a CRC-32C of all that. Numbers are big-endian; a text is a length and UTF-8.
 */
final class BaselineFile {
  private static final byte[] MAGIC = "dbw baseline".getBytes(UTF_8);
  private static final int VERSION = 1;
  private static final int BUFFER_BYTES = 1 << 16;

  private BaselineFile() {}

  /** What a file holds. */
  record Content(Baselines.Entry entry, Layout layout, List<byte[]> rows) {}

  static void write(FileChannel file, Query query, Snapshot snapshot) throws IOException {
    CheckedOutputStream checked =
        new CheckedOutputStream(Channels.newOutputStream(file), new CRC32C());
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(checked, BUFFER_BYTES));
    Layout layout = snapshot.layout();
    out.write(MAGIC);
    out.writeInt(VERSION);
    write(out, List.of(query.name(), query.sql(), snapshot.at().toString()));
    write(out, query.key());
    out.writeInt(layout.table().columns().size());
    for (Column column : layout.table().columns()) {
      write(out, List.of(column.name(), column.type(), column.kind().name()));
    }
    write(out, layout.table().key().stream().map(String::valueOf).toList());
    write(out, List.copyOf(layout.masked()));
    write(out, layout.salt());
    out.writeInt(snapshot.rows().size());
    for (byte[] row : snapshot.rows()) {
      write(out, row);
    }
    out.flush();
    out.writeInt((int) checked.getChecksum().getValue());
    out.flush();
  }

  private static void write(DataOutputStream out, List<String> texts) throws IOException {
    out.writeInt(texts.size());
    for (String text : texts) {
      write(out, text.getBytes(UTF_8));
    }
  }

  private static void write(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  /** Reads a file, with or without its rows. The exception's message says what is wrong with it. */
  static Content read(FileChannel file, boolean withRows) throws IOException {
    verify(file);
    DataInputStream in = stream(file);
    in.skipNBytes(MAGIC.length + Integer.BYTES);
    List<String> head = texts(in);
    Query query = new Query(head.get(0), head.get(1), texts(in));
    List<Column> columns = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      List<String> column = texts(in);
      columns.add(new Column(column.get(0), column.get(1), Column.Kind.valueOf(column.get(2))));
    }
    List<Integer> key = texts(in).stream().map(Integer::valueOf).toList();
    Table table = new Table(query.name(), new TableName(null, query.name()), columns, key);
    Layout layout = new Layout(table, Set.copyOf(texts(in)), bytes(in));
    int count = in.readInt();
    List<byte[]> rows = new ArrayList<>();
    while (withRows && rows.size() < count) {
      rows.add(bytes(in));
    }
    return new Content(new Baselines.Entry(query, count, Instant.parse(head.get(2))), layout, rows);
  }

  /** Before anything is parsed, so that no length in a damaged file is believed. */
  private static void verify(FileChannel file) throws IOException {
    long checkedBytes = file.size() - Integer.BYTES;
    DataInputStream in = stream(file);
    if (checkedBytes < MAGIC.length + Integer.BYTES
        || !Arrays.equals(in.readNBytes(MAGIC.length), MAGIC)) {
      throw new IOException("it is not a baseline, or was changed by another program");
    }
    int version = in.readInt();
    if (version > VERSION) {
      throw new IOException("its format %d needs a newer dbw".formatted(version));
    }
    in = stream(file);
    CRC32C checksum = new CRC32C();
    for (long left = checkedBytes; left > 0; left -= BUFFER_BYTES) {
      checksum.update(in.readNBytes((int) Math.min(left, BUFFER_BYTES)));
    }
    if (in.readInt() != (int) checksum.getValue()) {
      throw new IOException("it is damaged");
    }
  }

  private static DataInputStream stream(FileChannel file) throws IOException {
    return new DataInputStream(
        new BufferedInputStream(Channels.newInputStream(file.position(0)), BUFFER_BYTES));
  }

  private static List<String> texts(DataInputStream in) throws IOException {
    List<String> texts = new ArrayList<>();
    for (int count = in.readInt(); count > 0; count--) {
      texts.add(new String(bytes(in), UTF_8));
    }
    return texts;
  }

  private static byte[] bytes(DataInputStream in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }
}
