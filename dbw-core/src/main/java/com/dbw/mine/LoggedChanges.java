package com.dbw.mine;

import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Table;
import com.dbw.UndoRefusedException;
import com.dbw.config.ColumnList;
import com.dbw.feed.View;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.undo.CascadeCheck;
import com.dbw.internal.undo.ScriptOutput;
import com.dbw.spi.Link;
import com.dbw.spi.LogMining.Dictionary;
import com.dbw.spi.LogMining.Survey;
import com.dbw.spi.LogTables;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;

/** The changes that were asked of a log. They are read once, to an output or into a table. */
public final class LoggedChanges {
  private final Dictionary dictionary;
  private final Survey survey;
  private final LogTables choice;
  private final View view;
  private final DoubleConsumer progress;
  private final List<String> warnings;
  private boolean hasGap;

  /** What was found, and how many rows a table got for it. */
  public record Stored(Findings findings, long rows) {}

  LoggedChanges(
      Dictionary dictionary,
      Survey survey,
      LogTables choice,
      View view,
      List<String> warnings,
      DoubleConsumer progress) {
    this.dictionary = dictionary;
    this.survey = survey;
    this.choice = choice;
    this.warnings = warnings;
    // Whoever masks a column by today's name would not expect its values under an earlier one.
    this.view =
        view.mask().isEmpty()
            ? view
            : view.and(ColumnList.NONE, new ColumnList(survey.otherNames(view.mask().matcher())));
    this.progress = progress;
  }

  /** Returns a sentence for each ignored column that does not exist. */
  public List<String> warnings() {
    return warnings;
  }

  /** Says, in one sentence, how far the log reaches. */
  public String extent() {
    return survey.extent();
  }

  /** Tells whether changes may be missing because the log is damaged. */
  public boolean isDamaged() {
    return survey.isDamaged();
  }

  /** After reading: tells whether a transaction that was found may be incomplete. */
  public boolean hasGapWithin() {
    return survey.hasGapWithin();
  }

  /** Returns how many records have been left out, since their table is not known. */
  public long unattributed() {
    return survey.unattributed();
  }

  /** Returns what the redo and undo formats need. */
  public ScriptOutput.Source scriptSource() {
    return new ScriptOutput.Source(
        dictionary.replayer(),
        view.mask(),
        recording -> {
          if (hasGap) { // The recording would say it all again.
            throw new UndoRefusedException("No script is printed across a gap.");
          }
          return recording.replay(
              dictionary.replayer(),
              CascadeCheck.withoutHistory(view.filter(), survey.complete(choice)));
        });
  }

  /** Sends the changes to an output. */
  public Findings read(Output output) {
    Findings findings = new Findings(view);
    read(view, findings, output);
    return findings;
  }

  /**
   * Keeps the changes in a new table, each with its redo and undo SQL.
   *
   * @param notices takes what is said of gaps meanwhile
   */
  public Stored store(Link into, String table, Consumer<Notice> notices) {
    Findings findings = new Findings(view);
    long rows =
        dictionary.store(
            into,
            table,
            view,
            output ->
                read(
                    view.whole(),
                    findings,
                    new ForwardingOutput(output) {
                      @Override
                      public void notice(Notice notice) {
                        notices.accept(notice);
                      }
                    }));
    return new Stored(findings, rows);
  }

  private void read(View seen, Findings findings, Output output) {
    Pipeline.Input input =
        new Pipeline.Input(survey.source(choice, progress), new EventFilter(seen, this::isShown));
    new Pipeline(List.of(input), Duration.ZERO)
        .run(
            new ForwardingOutput(output) {
              @Override
              public void operation(Operation operation) {
                super.operation(findings.add(operation));
              }

              @Override
              public void notice(Notice notice) {
                hasGap |= notice.kind() == Notice.Kind.GAP;
                super.notice(notice);
              }
            });
  }

  /** Nothing shows under an excluded name, whatever else its table was called. */
  private boolean isShown(Table table) {
    return !choice.excluded().test(table.watchedName());
  }
}
