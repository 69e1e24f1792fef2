package com.dbw.internal.source.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.Value;
import com.dbw.config.Query;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.text.Names;
import com.dbw.spi.QuerySupport;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of a result are packed: each value as a length and its bytes, the key's first. Rows
 * are compared, and baselines stored, in this form. A masked value is replaced by its keyed hash.
 */
final class Layout {
  private static final int NULL = -1;
  private static final int UNKNOWN = -2;
  private static final int HASH_BYTES = 16;
  private static final String HASH = "HmacSHA256";
  private static final int SALT_BYTES = 32;
  private static final String DEFAULT_KEY = "_id";

  private final Table table;
  private final Set<String> masked;
  private final byte[] salt;

  /** The positions of the columns, in the order in which they are packed. */
  private final int[] order;

  private final boolean[] hashed;

  Layout(Table table, Set<String> masked, byte[] salt) {
    this.table = table;
    this.masked = Set.copyOf(masked);
    this.salt = salt;
    this.order =
        Stream.concat(table.key().stream(), IntStream.range(0, table.columns().size()).boxed())
            .distinct()
            .mapToInt(position -> position)
            .toArray();
    this.hashed = new boolean[order.length];
    for (int i = 0; i < hashed.length; i++) {
      hashed[i] = masked.contains(table.columns().get(i).name());
    }
  }

  /**
   * Returns the layout for a result with these columns: the previous one itself, if it still fits.
   * A hash cannot be compared with a clear value, so a column that was masked in it stays masked.
   *
   * @throws UsageException if two columns have one name, or the query's key is not among them
   */
  static Layout of(Query query, List<Column> columns, @Nullable Layout previous) {
    Table table = tableOf(query, columns);
    if (previous == null) {
      byte[] salt = new byte[SALT_BYTES];
      new SecureRandom().nextBytes(salt);
      return new Layout(table, Set.of(), salt);
    }
    return table.equals(previous.table)
        ? previous
        : new Layout(table, previous.masked, previous.salt)
            .masking(ColumnRules.carryOver(previous.masked, previous.table, table));
  }

  private static Table tableOf(Query query, List<Column> columns) {
    List<String> names = columns.stream().map(Column::name).toList();
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      if (!seen.add(name)) {
        throw new UsageException(
            "%s has two columns called '%s'. Rename one with AS.".formatted(query.title(), name));
      }
    }
    return new Table(query.name(), new TableName(null, query.name()), columns, key(query, names));
  }

  private static List<Integer> key(Query query, List<String> names) {
    if (query.key().isEmpty()) {
      return Names.matching(DEFAULT_KEY, names).stream().limit(1).map(names::indexOf).toList();
    }
    List<Integer> key = new ArrayList<>();
    for (String typed : query.key()) {
      List<String> found = Names.matching(typed, names);
      if (found.size() != 1) {
        throw new UsageException(
            "%s has no column '%s' for its key.%s"
                .formatted(query.title(), typed, Names.suggestion(typed, names)));
      }
      key.add(names.indexOf(found.get(0)));
    }
    return key.stream().distinct().toList();
  }

  /** Returns a layout that masks these columns too: this one itself, if it does already. */
  Layout masking(Collection<String> columns) {
    Set<String> all = new HashSet<>(masked);
    return all.addAll(columns) ? new Layout(table, all, salt) : this;
  }

  Table table() {
    return table;
  }

  /** Returns the names of the columns that are masked, or ever were. */
  Set<String> masked() {
    return masked;
  }

  byte[] salt() {
    return salt;
  }

  /** Returns how many bytes at a row's start identify it: its key, or all. */
  int identityLength(byte[] row) {
    if (table.key().isEmpty()) {
      return row.length;
    }
    ByteBuffer packed = ByteBuffer.wrap(row);
    int end = 0;
    for (int i = 0; i < table.key().size(); i++) {
      end += Integer.BYTES + Math.max(0, packed.getInt(end));
    }
    return end;
  }

  /** Unpacks a row. Given its old state, a masked value says whether it has changed. */
  Row unpack(byte[] row, byte @Nullable [] old) {
    Value[] values = new Value[order.length];
    ByteBuffer packed = ByteBuffer.wrap(row);
    ByteBuffer before = old == null ? null : ByteBuffer.wrap(old);
    for (int position : order) {
      ByteBuffer field = next(packed);
      ByteBuffer earlier = before == null ? field : next(before);
      int length = field.getInt(0);
      if (length == UNKNOWN) {
        values[position] = Value.Absent.UNKNOWN;
      } else if (hashed[position]) {
        values[position] =
            field.equals(earlier) ? Value.Absent.MASKED : Value.Absent.MASKED_CHANGED;
      } else if (length == NULL) {
        values[position] = Value.Absent.NULL;
      } else {
        values[position] =
            new Value.Text(new String(row, field.arrayOffset() + Integer.BYTES, length, UTF_8));
      }
    }
    return new Row(table, List.of(values));
  }

  /** Returns the next value, with its length. */
  private static ByteBuffer next(ByteBuffer packed) {
    int start = packed.position();
    int size = Integer.BYTES + Math.max(0, packed.getInt(start));
    packed.position(start + size);
    return packed.slice(start, size);
  }

  /** Packs the rows of one reading. */
  final class Packer {
    private ByteBuffer buffer = ByteBuffer.allocate(1024);
    private @Nullable Mac mac;

    /** Packs the current row. If it equals the likely one, that is returned, to save memory. */
    byte[] pack(List<QuerySupport.Cell> cells, byte @Nullable [] likely) throws SQLException {
      buffer.clear();
      for (int position : order) {
        put(cells.get(position).read(), hashed[position]);
      }
      return likely != null
              && Arrays.equals(buffer.array(), 0, buffer.position(), likely, 0, likely.length)
          ? likely
          : Arrays.copyOf(buffer.array(), buffer.position());
    }

    /** Packs a row of an earlier layout, by column name. What that lacked is unknown. */
    byte[] repack(byte[] row, Layout earlier) {
      ByteBuffer packed = ByteBuffer.wrap(row);
      Map<String, ByteBuffer> fields = new HashMap<>();
      for (int position : earlier.order) {
        fields.put(earlier.table.columns().get(position).name(), next(packed));
      }
      buffer.clear();
      for (int position : order) {
        String name = table.columns().get(position).name();
        ByteBuffer field = fields.get(name);
        int length = field == null ? UNKNOWN : field.getInt();
        if (field == null || length == UNKNOWN) {
          reserve(0).putInt(UNKNOWN);
        } else {
          byte[] value = new byte[field.remaining()];
          field.get(value);
          put(length == NULL ? null : value, hashed[position] && !earlier.masked.contains(name));
        }
      }
      return Arrays.copyOf(buffer.array(), buffer.position());
    }

    private void put(byte @Nullable [] value, boolean hash) {
      if (hash) {
        Mac keyed = mac();
        keyed.update((byte) (value == null ? 0 : 1));
        keyed.update(value);
        reserve(HASH_BYTES).putInt(HASH_BYTES).put(keyed.doFinal(), 0, HASH_BYTES);
      } else if (value == null) {
        reserve(0).putInt(NULL);
      } else {
        reserve(value.length).putInt(value.length).put(value);
      }
    }

    private ByteBuffer reserve(int bytes) {
      if (buffer.remaining() < Integer.BYTES + bytes) {
        buffer = ByteBuffer.allocate(2 * buffer.capacity() + bytes).put(buffer.flip());
      }
      return buffer;
    }

    private Mac mac() {
      try {
        if (mac == null) {
          mac = Mac.getInstance(HASH);
          mac.init(new SecretKeySpec(salt, HASH));
        }
        return mac;
      } catch (GeneralSecurityException e) {
        throw new IllegalStateException("Every Java has " + HASH, e);
      }
    }
  }
}
