package com.dbw.internal.local;

import com.dbw.Database;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.Value;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Some operations as bytes. A block has its own tables and transactions, so it is read alone. */
final class BlockFormat {
  /** A value starts with its place here plus 1, or with 0 if a text follows. */
  private static final List<Value> ABSENT =
      List.of(
          Value.Absent.NULL,
          Value.Absent.UNKNOWN,
          Value.Absent.UNNEEDED,
          Value.Absent.MASKED,
          Value.Absent.MASKED_CHANGED);

  private BlockFormat() {}

  /** Writes each operation under its number plus {@code shift}. */
  static byte[] write(List<Operation> operations, long shift) {
    Encoder out = new Encoder().number(operations.size());
    IdentityHashMap<Table, Integer> tables = new IdentityHashMap<>();
    Transaction current = null;
    for (Operation operation : operations) {
      Transaction transaction = operation.transaction();
      out.optional(transaction.equals(current) ? null : transaction, each -> write(out, each));
      current = transaction;
      Integer known = tables.putIfAbsent(operation.table(), tables.size() + 1);
      if (known == null) {
        out.number(0).table(operation.table());
      } else {
        out.number(known);
      }
      out.number(operation.no() + shift).time(operation.at()).name(operation.kind().name());
      out.optional(operation.before(), row -> write(out, row));
      out.optional(operation.after(), row -> write(out, row));
      out.name(operation.query()).flag(operation.found());
    }
    return out.packed();
  }

  private static void write(Encoder out, Transaction transaction) {
    out.text(transaction.id()).time(transaction.at()).name(transaction.user());
    out.name(transaction.app()).name(transaction.client());
    out.name(transaction.session()).name(transaction.tag());
  }

  private static void write(Encoder out, Row row) {
    for (Value value : row.values()) {
      if (value instanceof Value.Text text) {
        out.number(0).text(text.text());
      } else {
        out.number(ABSENT.indexOf(value) + 1L);
      }
    }
  }

  /**
   * Reads a block.
   *
   * @param shared gives the one instance of each table, which outputs rely on
   */
  static List<Operation> read(byte[] packed, Database database, UnaryOperator<Table> shared)
      throws IOException {
    return Decoder.unpack(packed, in -> read(in, database, shared));
  }

  private static List<Operation> read(Decoder in, Database database, UnaryOperator<Table> shared) {
    List<Operation> operations = new ArrayList<>();
    List<Table> tables = new ArrayList<>();
    Transaction current = null;
    for (long left = in.number(); left > 0; left--) {
      current = in.flag() ? transaction(in, database) : Objects.requireNonNull(current);
      int known = in.smallNumber();
      if (known == 0) {
        tables.add(shared.apply(in.table()));
      }
      Table table = tables.get((known == 0 ? tables.size() : known) - 1);
      operations.add(
          new Operation(
              in.number(),
              current,
              in.time(),
              Operation.Kind.valueOf(in.name()),
              table,
              row(in, table),
              row(in, table),
              in.nameOrNull(),
              in.flag()));
    }
    return operations;
  }

  private static Transaction transaction(Decoder in, Database database) {
    return new Transaction(
        database,
        in.text(),
        in.time(),
        in.nameOrNull(),
        in.nameOrNull(),
        in.nameOrNull(),
        in.nameOrNull(),
        in.nameOrNull());
  }

  private static @Nullable Row row(Decoder in, Table table) {
    if (!in.flag()) {
      return null;
    }
    Value[] values = new Value[table.columns().size()];
    for (int i = 0; i < values.length; i++) {
      int start = in.smallNumber();
      values[i] = start == 0 ? new Value.Text(in.text()) : ABSENT.get(start - 1);
    }
    return new Row(table, List.of(values));
  }
}
