package com.dbw.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.spi.AuditLog.Range;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.zip.Deflater;
import org.jspecify.annotations.Nullable;

/** Writes the fields of an index or a block, as {@link Decoder} reads them. */
final class Encoder {
  private final Map<String, Integer> names = new HashMap<>();
  private ByteBuffer buffer = ByteBuffer.allocate(1 << 12);

  /** Seven bits a byte, the lowest first. The top bit says that more follow. */
  Encoder number(long value) {
    room(10);
    long rest = value;
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      buffer.put((byte) (rest | 0x80));
    }
    buffer.put((byte) rest);
    return this;
  }

  Encoder flag(boolean value) {
    return number(value ? 1 : 0);
  }

  /** Its length plus 1, or 0 for null, and then UTF-8. */
  Encoder text(@Nullable String text) {
    if (text == null) {
      return number(0);
    }
    byte[] bytes = text.getBytes(UTF_8);
    number(bytes.length + 1L).room(bytes.length).put(bytes);
    return this;
  }

  /** For a text that may come again: its number from 1, or the first time 0 and the text. */
  Encoder name(@Nullable String text) {
    Integer known = text == null ? null : names.putIfAbsent(text, names.size() + 1);
    return known != null ? number(known) : number(0).text(text);
  }

  Encoder time(Instant time) {
    return number(time.getEpochSecond()).number(time.getNano());
  }

  Encoder range(Range range) {
    return number(range.first()).number(range.last());
  }

  <T> Encoder list(Collection<T> items, Consumer<T> item) {
    number(items.size());
    items.forEach(item);
    return this;
  }

  <T> Encoder optional(@Nullable T value, Consumer<T> present) {
    flag(value != null);
    if (value != null) {
      present.accept(value);
    }
    return this;
  }

  Encoder tableName(TableName table) {
    return name(table.schema()).name(table.name());
  }

  Encoder table(Table table) {
    return name(table.id())
        .tableName(table.name())
        .list(
            table.columns(),
            each -> name(each.name()).name(each.type()).name(each.kind().name()).number(each.id()))
        .list(table.key(), position -> number(position))
        .optional(table.partitionOf(), this::tableName);
  }

  /** Returns all as a zlib stream, which ends in a checksum. */
  byte[] packed() {
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try {
      deflater.setInput(buffer.array(), 0, buffer.position());
      deflater.finish();
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      byte[] part = new byte[1 << 16];
      while (!deflater.finished()) {
        out.write(part, 0, deflater.deflate(part));
      }
      return out.toByteArray();
    } finally {
      deflater.end();
    }
  }

  private ByteBuffer room(int length) {
    if (buffer.remaining() < length) {
      int capacity = Math.addExact(buffer.capacity() + buffer.capacity() / 2, length);
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
    return buffer;
  }
}
