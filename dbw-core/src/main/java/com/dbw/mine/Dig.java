package com.dbw.mine;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.config.Columns;
import com.dbw.feed.Feed;
import com.dbw.feed.ForwardingOutput;
import com.dbw.feed.Lens;
import com.dbw.feed.View;
import com.dbw.replay.ScriptOutput;
import com.dbw.spi.Link;
import com.dbw.spi.LogMining.Dictionary;
import com.dbw.spi.LogMining.Survey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Predicate;

/** The changes that were asked of a log. They are read once, to an output or into a table. */
public final class Dig {
  private final Dictionary dictionary;
  private final Survey survey;
  private final Predicate<TableName> wanted;
  private final View view;
  private final DoubleConsumer progress;

  Dig(
      Dictionary dictionary,
      Survey survey,
      Predicate<TableName> wanted,
      View view,
      DoubleConsumer progress) {
    this.dictionary = dictionary;
    this.survey = survey;
    this.wanted = wanted;
    Columns columns = survey.columns();
    columns.checkMasks(view.mask());
    for (String column : view.filter().row().keySet()) {
      if (columns.lack(column)) {
        throw new UsageException(
            "No table has a column '%s'.%s".formatted(column, columns.suggestion(column)));
      }
    }
    // Whoever masks a column by today's name would not expect its values under an earlier one.
    this.view =
        view.mask().isEmpty()
            ? view
            : view.and(ColumnList.NONE, new ColumnList(survey.otherNames(view.mask().matcher())));
    this.progress = progress;
  }

  /** Says, in one sentence, how far the log reaches. */
  public String extent() {
    return survey.extent();
  }

  /** Tells whether changes may be missing because the log is damaged. */
  public boolean isDamaged() {
    return survey.isDamaged();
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
        recording -> recording.replay(wanted.and(survey.tables()::contains)));
  }

  /** Sends the changes to an output. */
  public Findings read(Output output) {
    return read(view, output);
  }

  /** Keeps the changes in a new table, each with its redo and undo SQL. */
  public Findings store(Link into, String table, Consumer<Notice> notices) {
    List<Findings> findings = new ArrayList<>();
    dictionary.store(
        into,
        table,
        view,
        output ->
            findings.add(
                read(
                    view.whole(),
                    new ForwardingOutput(output) {
                      @Override
                      public void notice(Notice notice) {
                        notices.accept(notice);
                      }
                    })));
    return findings.get(0);
  }

  private Findings read(View seen, Output output) {
    Findings findings = new Findings();
    Feed.Input input = new Feed.Input(survey.source(wanted, progress), new Lens(seen, any -> true));
    new Feed(List.of(input), Duration.ZERO)
        .run(
            new ForwardingOutput(output) {
              @Override
              public void operation(Operation operation) {
                findings.add(operation);
                super.operation(operation);
              }
            });
    return findings;
  }
}
