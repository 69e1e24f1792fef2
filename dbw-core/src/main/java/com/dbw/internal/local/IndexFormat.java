package com.dbw.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.SchemaChange;
import com.dbw.TableDefinition;
import com.dbw.TableDefinition.ColumnDefinition;
import com.dbw.TableDefinition.Part;
import com.dbw.internal.local.Block.Bytes;
import com.dbw.internal.local.Block.Truncation;
import com.dbw.internal.local.Run.Capture;
import com.dbw.internal.local.Run.Contents;
import com.dbw.internal.local.Run.PlacedGap;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.StoredChange;
import com.dbw.spi.HistoryTransfer.TableVersion;
import com.dbw.spi.UndoLog.SequenceValue;
import com.dbw.spi.UndoLog.StoredUndo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * An {@link Index} as bytes: magic bytes, the format's version as a big-endian int, and the packed
 * fields. The version also stands for the blocks that the index names.
 */
final class IndexFormat {
  private static final byte[] MAGIC = "dbw history".getBytes(UTF_8);
  private static final int VERSION = 1;
  private static final int HEADER = MAGIC.length + Integer.BYTES;

  private IndexFormat() {}

  static byte[] write(Index index) {
    Encoder out = new Encoder();
    Writer writer = new Writer(out);
    out.number(index.last()).list(index.runs(), writer::run).list(index.blocks(), writer::block);
    byte[] packed = out.list(index.tables(), writer::version).packed();
    return ByteBuffer.allocate(HEADER + packed.length)
        .put(MAGIC)
        .putInt(VERSION)
        .put(packed)
        .array();
  }

  /** The exception's message says what is wrong with the file. */
  static Index read(byte[] bytes, Database database) throws IOException {
    if (bytes.length < HEADER || !Arrays.equals(Arrays.copyOf(bytes, MAGIC.length), MAGIC)) {
      throw new IOException("it is not a history, or was changed by another program");
    }
    int version = ByteBuffer.wrap(bytes).getInt(MAGIC.length);
    if (version != VERSION) {
      throw new IOException(
          version > VERSION
              ? "its format %d needs a newer dbw".formatted(version)
              : "it is damaged");
    }
    return Decoder.unpack(
        Arrays.copyOfRange(bytes, HEADER, bytes.length),
        in -> {
          Reader reader = new Reader(in, database);
          return new Index(
              in.number(), in.list(reader::run), in.list(reader::block), in.list(reader::version));
        });
  }

  private record Writer(Encoder out) {
    void run(Run run) {
      out.text(run.installation()).time(run.savedAt()).number(run.after()).number(run.shift());
      out.list(run.changesBefore(), this::change);
      Contents contents = run.contents();
      out.list(
          contents.captures(),
          each -> out.tableName(each.table()).time(each.from()).time(each.until()));
      out.list(contents.gaps(), this::gap).list(contents.changes(), this::change);
      out.list(contents.undos(), each -> out.range(each.own()).list(each.takenBack(), out::range));
      out.list(contents.layouts(), out::table);
      out.list(
          contents.ancestors().entrySet(),
          each -> out.tableName(each.getKey()).list(each.getValue(), out::tableName));
      out.list(contents.masks(), out::name);
    }

    void block(Block block) {
      out.name(block.segment());
      bytes(block.bytes());
      out.range(block.numbers()).range(block.transactions()).time(block.latest());
      out.list(
          block.truncations(),
          each ->
              out.number(each.no())
                  .list(each.sequences(), this::sequence)
                  .list(each.parts(), this::bytes));
    }

    void version(TableVersion table) {
      definition(table.definition());
      out.list(table.files(), out::text);
      out.list(
          table.columnVersions().entrySet(),
          each -> out.number(each.getKey()).name(each.getValue()));
    }

    void bytes(Bytes bytes) {
      out.number(bytes.offset()).number(bytes.length());
    }

    void sequence(SequenceValue sequence) {
      out.tableName(sequence.name()).number(sequence.value()).flag(sequence.isCalled());
    }

    void gap(PlacedGap placed) {
      out.text(placed.gap().id()).number(placed.gap().afterNo());
      notice(placed.gap().notice());
      out.number(placed.fromNo());
    }

    void change(StoredChange change) {
      out.number(change.id()).number(change.afterNo()).range(change.operations());
      notice(change.notice());
    }

    void notice(Notice notice) {
      out.time(notice.at()).name(notice.kind().name()).name(notice.cause().name());
      out.optional(notice.table(), out::tableName).text(notice.message());
      out.optional(
          notice.change(),
          change ->
              out.optional(change.before(), this::definition)
                  .optional(change.after(), this::definition)
                  .list(change.converted(), out::name));
    }

    void definition(TableDefinition table) {
      out.name(table.id()).tableName(table.name()).optional(table.partitionOf(), out::tableName);
      out.optional(table.columns(), all -> out.list(all, this::column));
      out.optional(table.constraints(), all -> out.list(all, this::part));
      out.optional(table.indexes(), all -> out.list(all, this::part));
    }

    void column(ColumnDefinition column) {
      out.number(column.id()).name(column.name()).name(column.type());
      out.optional(column.notNull(), out::flag).name(column.defaultClause());
    }

    void part(Part part) {
      out.name(part.id()).name(part.name()).name(part.definition()).flag(part.mayHoldValues());
    }
  }

  private record Reader(Decoder in, Database database) {
    Run run() {
      return new Run(
          in.text(), in.time(), in.number(), in.number(), in.list(this::change), contents());
    }

    Contents contents() {
      return new Contents(
          in.list(() -> new Capture(in.tableName(), in.time(), in.time())),
          in.list(() -> new PlacedGap(new Gap(in.text(), in.number(), notice()), in.number())),
          in.list(this::change),
          in.list(() -> new StoredUndo(in.range(), in.list(in::range))),
          in.list(in::table),
          map(in.list(() -> Map.entry(in.tableName(), in.list(in::tableName)))),
          in.list(in::name));
    }

    Block block() {
      return new Block(
          in.name(),
          bytes(),
          in.range(),
          in.range(),
          in.time(),
          in.list(
              () -> new Truncation(in.number(), in.list(this::sequence), in.list(this::bytes))));
    }

    TableVersion version() {
      return new TableVersion(
          definition(),
          Set.copyOf(in.list(in::text)),
          map(in.list(() -> Map.entry(in.smallNumber(), in.name()))));
    }

    Bytes bytes() {
      return new Bytes(in.number(), in.smallNumber());
    }

    SequenceValue sequence() {
      return new SequenceValue(in.tableName(), in.number(), in.flag());
    }

    StoredChange change() {
      return new StoredChange(in.number(), in.number(), in.range(), notice());
    }

    Notice notice() {
      return new Notice(
          database,
          in.time(),
          Notice.Kind.valueOf(in.name()),
          cause(in.name()),
          in.optional(in::tableName),
          in.text(),
          in.optional(
              () ->
                  new SchemaChange(
                      in.optional(this::definition),
                      in.optional(this::definition),
                      Set.copyOf(in.list(in::name)))));
    }

    /** A later release may add causes without a new format. */
    static Notice.Cause cause(String name) {
      return Stream.of(Notice.Cause.values())
          .filter(cause -> cause.name().equals(name))
          .findFirst()
          .orElse(Notice.Cause.OTHER);
    }

    TableDefinition definition() {
      return new TableDefinition(
          in.name(),
          in.tableName(),
          in.optional(in::tableName),
          in.optional(() -> in.list(this::column)),
          in.optional(() -> in.list(this::part)),
          in.optional(() -> in.list(this::part)));
    }

    ColumnDefinition column() {
      return new ColumnDefinition(
          in.smallNumber(), in.name(), in.name(), in.optional(in::flag), in.nameOrNull());
    }

    Part part() {
      return new Part(in.name(), in.name(), in.name(), in.flag());
    }

    static <K, V> Map<K, V> map(List<Map.Entry<K, V>> entries) {
      return entries.stream().collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }
  }
}
