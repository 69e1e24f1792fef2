package com.dbw.mine;

import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Scripts;
import com.dbw.UndoRefusedException;
import com.dbw.feed.View;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.log.LogSource;
import com.dbw.spi.Link;
import com.dbw.spi.LogMining.Dictionary;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * The changes that were asked of a log. They are read once, to an output, into a table or for an
 * undo.
 */
public final class LoggedChanges {
  private final LogSource source;
  private final Dictionary dictionary;
  private boolean hasGap;

  /** What was found, and how many rows a table got for it. */
  public record Stored(Findings findings, long rows) {}

  LoggedChanges(LogSource source, Dictionary dictionary) {
    this.source = source;
    this.dictionary = dictionary;
  }

  /** Returns a sentence for each ignored column that does not exist. */
  public List<String> warnings() {
    return source.warnings();
  }

  /** Says, in one sentence, how far the log reaches. */
  public String extent() {
    return source.survey().extent();
  }

  /** Tells whether changes may be missing because the log is damaged. */
  public boolean isDamaged() {
    return source.survey().isDamaged();
  }

  /** After reading: tells whether a transaction that was found may be incomplete. */
  public boolean hasGapWithin() {
    return source.survey().hasGapWithin();
  }

  /** Returns how many records have been left out, since their table is not known. */
  public long unattributed() {
    return source.survey().unattributed();
  }

  /** Returns the outputs that write the changes as SQL. */
  public Scripts scripts() {
    return source.scripts(() -> hasGap, false);
  }

  /** Like {@link #scripts}, but an undo crosses the schema changes that its rows still fit. */
  public Scripts rowsOnlyScripts() {
    return source.scripts(() -> hasGap, true);
  }

  /** Sends the changes to an output. */
  public Findings read(Output output) {
    Findings findings = new Findings(source.view());
    read(UnaryOperator.identity(), findings, output);
    return findings;
  }

  /**
   * Takes the changes back in the target's database, all or nothing, with the guards of an undo
   * script.
   *
   * @param rowsOnly whether it may cross the schema changes that its rows still fit
   * @throws UndoRefusedException if that cannot be exact, or if there is no change
   */
  public Findings undo(boolean rowsOnly, Consumer<Notice> notices) {
    Findings findings = new Findings(source.view());
    Consumer<Output> feed =
        output ->
            read(
                View::whole,
                findings,
                new ForwardingOutput(output) {
                  @Override
                  public void notice(Notice notice) {
                    super.notice(notice);
                    if (notice.kind() == Notice.Kind.STATUS) {
                      notices.accept(notice);
                    }
                  }
                });
    if (!source.undo(feed, rowsOnly)) {
      throw new UndoRefusedException(
          "No changed row matches. Check the transaction's id and the filters.");
    }
    return findings;
  }

  /**
   * Keeps the changes in a new table, each with its redo and undo SQL.
   *
   * @param notices takes the gaps and schema changes, which the table does not get
   */
  public Stored store(Link into, String table, Consumer<Notice> notices) {
    Findings findings = new Findings(source.view());
    long rows =
        dictionary.store(
            into,
            table,
            source.visibility(),
            output ->
                read(
                    View::whole,
                    findings,
                    new ForwardingOutput(output) {
                      @Override
                      public void notice(Notice notice) {
                        notices.accept(notice);
                      }
                    }));
    return new Stored(findings, rows);
  }

  private void read(UnaryOperator<View> adjust, Findings findings, Output output) {
    new Pipeline(List.of(source.read(adjust)), Duration.ZERO)
        .run(
            new ForwardingOutput(output) {
              @Override
              public void operation(Operation operation) {
                super.operation(findings.add(operation));
              }

              @Override
              public void notice(Notice notice) {
                hasGap |= notice.kind() == Notice.Kind.GAP;
                findings.add(notice);
                super.notice(notice);
              }
            });
  }
}
