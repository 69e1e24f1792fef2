package com.dbw.internal.undo;

import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Summary;
import com.dbw.Transaction;
import com.dbw.Undo;
import com.dbw.Writer;
import com.dbw.internal.connection.ApplicationConnections;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Link;
import com.dbw.spi.Replay;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** An undo whose operations have been read into a buffer. */
final class PreparedUndo implements Undo {
  private final ScriptOutput.Source source;
  private final SchemaGuard guard;
  private final Link link;
  private final ReplayBuffer buffer;
  private final Summary summary = new Summary();
  private final Set<Writer> writers = new LinkedHashSet<>();
  private final List<Notice> notices = new ArrayList<>();
  private @Nullable Range numbers;
  private boolean rowsOnly;
  private boolean isRedo;

  PreparedUndo(ScriptOutput.Source source, SchemaGuard guard, Link link) {
    this.guard = guard;
    this.source = source;
    this.link = link;
    this.buffer = new ReplayBuffer(true, source.masks(), source.undoLog());
  }

  /** Returns the output that takes its whole, unmasked operations. */
  Output intake() {
    return new ForwardingOutput(buffer) {
      private @Nullable Transaction current;

      @Override
      public void operation(Operation operation) {
        super.operation(operation);
        summary.add(operation);
        numbers = new Range(numbers == null ? operation.no() : numbers.first(), operation.no());
        if (!operation.transaction().equals(current)) {
          current = operation.transaction();
          writers.add(Writer.of(current));
        }
      }

      @Override
      public void notice(Notice notice) {
        super.notice(notice);
        if (notice.kind() != Notice.Kind.SCHEMA || guard.takesWholeSelection()) {
          notices.add(notice);
        }
      }
    };
  }

  ReplayBuffer buffer() {
    return buffer;
  }

  void markAsRedo() {
    isRedo = true;
  }

  @Override
  public boolean isRedo() {
    return isRedo;
  }

  Replay replay() {
    return source.checks().apply(buffer);
  }

  /** Turns a progress in steps, of which a truncate has many, into one in operations. */
  LongConsumer inOperations(LongConsumer progress) {
    return steps -> progress.accept(steps * summary.total() / Math.max(1, buffer.size()));
  }

  @Override
  public Summary summary() {
    return summary;
  }

  @Override
  public Optional<Range> numbers() {
    return Optional.ofNullable(numbers);
  }

  @Override
  public Set<Writer> writers() {
    return Collections.unmodifiableSet(writers);
  }

  @Override
  public List<Notice> notices() {
    return List.copyOf(notices);
  }

  @Override
  public Undo rowsOnly() {
    rowsOnly = true;
    return this;
  }

  @Override
  public void checkSchema() {
    guard.check(buffer, rowsOnly);
  }

  @Override
  public List<String> outline() {
    checkSchema();
    if (buffer.isEmpty()) {
      return List.of();
    }
    Replay replay = replay();
    source.replayer().print(replay, text -> {}); // for the dialect's refusals
    return ScriptHeader.of(buffer, replay)
        .lines()
        .map(line -> line.replaceFirst("^-- ", ""))
        .toList();
  }

  @Override
  public void printScript(OutputStream out) {
    checkSchema();
    if (!buffer.isEmpty()) {
      ScriptOutput.print(buffer, source, out);
    }
  }

  @Override
  public void apply(LongConsumer progress) {
    checkSchema();
    if (!buffer.isEmpty()) {
      Runnable apply = () -> source.replayer().apply(replay(), inOperations(progress));
      link.run(connection -> ApplicationConnections.asDbw(connection, apply));
    }
  }

  @Override
  public void close() {
    buffer.close();
  }
}
