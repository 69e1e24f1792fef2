package com.dbw.internal.local;

import com.dbw.Event;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Value;
import com.dbw.internal.local.Block.Bytes;
import com.dbw.internal.local.Block.Truncation;
import com.dbw.internal.undo.ReplayBuffer;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.UndoLog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Copies operations from a history into new segments, a page at a time. */
final class SegmentWriter implements AutoCloseable {
  /** The size limit deletes whole segments, so each is a small share of it. */
  private static final int SEGMENTS_IN_LIMIT = 64;

  private static final int PART_CHARACTERS = 1 << 19;

  private final HistoryFolder folder;
  private final AuditLog source;
  private final UnaryOperator<Operation> mask;
  private final long shift;
  private @Nullable FileChannel file;
  private String segment = "";

  /**
   * Creates no file yet.
   *
   * @param mask returns an operation as it may be written
   * @param shift is added to each number
   */
  SegmentWriter(HistoryFolder folder, AuditLog source, UnaryOperator<Operation> mask, long shift) {
    this.folder = folder;
    this.source = source;
    this.mask = mask;
    this.shift = shift;
  }

  /** Drops the operations up to a number. What is left of their last segment is written anew. */
  static Index withoutOldest(HistoryFolder folder, Index index, long no) {
    String cut =
        index.blocks().stream()
            .filter(block -> block.numbers().first() <= no)
            .reduce((earlier, later) -> later)
            .map(Block::segment)
            .orElse("");
    List<Block> blocks = new ArrayList<>();
    List<Block> untouched = new ArrayList<>();
    try (SegmentWriter writer =
        new SegmentWriter(folder, new LocalLog(folder, index), UnaryOperator.identity(), 0)) {
      for (Block block : index.blocks()) {
        if (block.segment().equals(cut)) {
          blocks.addAll(
              writer.copy(block.numbers().intersection(new Range(no + 1, Long.MAX_VALUE))));
        } else if (block.numbers().first() > no) {
          untouched.add(block);
        }
      }
    }
    // The limits go by the time of a segment's file.
    long savedAt = folder.path().resolve(cut).toFile().lastModified();
    blocks.forEach(
        block -> folder.path().resolve(block.segment()).toFile().setLastModified(savedAt));
    blocks.addAll(untouched);
    return index.withBlocks(blocks);
  }

  List<Block> copy(Range range) {
    List<Block> blocks = new ArrayList<>();
    for (long next = range.first(); next <= range.last(); ) {
      Page page = source.read(new Range(next, range.last()), true);
      if (!page.covers().isEmpty()) {
        blocks.add(write(page));
      }
      next = page.covers().last() + 1;
    }
    return blocks;
  }

  private Block write(Page page) {
    Range numbers = page.covers();
    try {
      if (file == null || file.position() >= folder.store().mostBytes() / SEGMENTS_IN_LIMIT) {
        close();
        segment = HistoryFolder.segmentName(numbers.first() + shift);
        file = folder.create(segment);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<Operation> operations = new ArrayList<>();
    List<Truncation> truncations = new ArrayList<>();
    Instant latest = Instant.EPOCH;
    for (Event event : page.events()) {
      // A record that cannot be read leaves its number unused, which readers report.
      if (event instanceof Operation operation) {
        operations.add(mask.apply(operation));
        Instant at = operation.transaction().at();
        latest = at.isAfter(latest) ? at : latest;
        if (operation.kind() == Operation.Kind.TRUNCATE) {
          source.undoLog().flatMap(log -> truncation(log, operation)).ifPresent(truncations::add);
        }
      }
    }
    Range whole =
        new Range(
            source.transactionOf(numbers.first()).orElse(numbers).first(),
            source.transactionOf(numbers.last()).orElse(numbers).last());
    return new Block(
        segment,
        append(operations),
        shifted(numbers, shift),
        shifted(whole, shift),
        latest,
        truncations);
  }

  static Range shifted(Range range, long by) {
    return new Range(range.first() + by, range.last() + by);
  }

  private Optional<Truncation> truncation(UndoLog log, Operation truncate) {
    List<Bytes> parts = new ArrayList<>();
    List<Operation> deletes = new ArrayList<>();
    long[] size = {0};
    return log.readTruncated(
            truncate,
            row -> {
              deletes.add(mask.apply(ReplayBuffer.deleteOf(truncate, row)));
              size[0] += size(row);
              if (size[0] >= PART_CHARACTERS) {
                parts.add(append(deletes));
                deletes.clear();
                size[0] = 0;
              }
            })
        .map(
            sequences -> {
              parts.add(append(deletes));
              return new Truncation(truncate.no() + shift, sequences, parts);
            });
  }

  private static long size(Row row) {
    long size = 100;
    for (Value value : row.values()) {
      size += value instanceof Value.Text text ? 20 + text.text().length() : 1;
    }
    return size;
  }

  private Bytes append(List<Operation> operations) {
    byte[] packed = BlockFormat.write(operations, shift);
    try {
      long offset = Objects.requireNonNull(file).position();
      Channels.newOutputStream(file).write(packed);
      return new Bytes(offset, packed.length);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends the segment, and makes room for it within the limit. */
  @Override
  public void close() {
    try (FileChannel full = file) {
      file = null;
      if (full != null) {
        full.force(true);
        folder.store().sweepUnderLock();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
