package com.dbw.watch;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Summary;
import com.dbw.feed.Delivery;
import com.dbw.feed.Feed;
import com.dbw.feed.ForwardingOutput;
import com.dbw.feed.Lens;
import com.dbw.replay.NetEffect;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What is committed in a session's databases between two moments. It can be read many times. */
public final class Interval implements AutoCloseable {
  private final Session session;
  private final List<WatchedDatabase> databases;
  private final List<Position> starts;
  private final List<Vigil> vigils;
  private List<Stretch> stretches = List.of();

  /** Starts now. Until its end, new tables are taken up in the background. */
  public Interval(Session session) {
    this.session = session;
    this.databases = session.databases();
    this.starts = databases.stream().map(WatchedDatabase::now).toList();
    this.vigils = databases.stream().map(Vigil::new).toList();
  }

  /** Ends now. */
  public void end() {
    close();
    List<Stretch> ended = new ArrayList<>();
    for (int i = 0; i < databases.size(); i++) {
      ended.add(databases.get(i).since(starts.get(i)));
    }
    stretches = ended;
  }

  /** Sends the changes, or their net effect, to an output, and returns their counts. */
  public Summary show(Output output, boolean net) {
    Summary summary = new Summary();
    Output counting = new Counting(output, summary);
    if (!net) {
      new Feed(inputs(false), Duration.ZERO).run(counting);
      return summary;
    }
    Delivery delivery = new Delivery(counting);
    List<Feed.Input> whole = inputs(true);
    for (int i = 0; i < databases.size(); i++) {
      NetEffect effect = new NetEffect();
      Feed.drain(whole.get(i), new Folding(effect, delivery));
      // The filters have chosen the changes. Here they would judge the folded rows.
      Lens lens = new Lens(databases.get(i).view().unfiltered(), table -> true);
      lens.apply(List.<Event>copyOf(effect.operations())).forEach(delivery::deliver);
      delivery.endTransaction();
    }
    counting.finish();
    return summary;
  }

  /** Sends the first database's changes to an output, with whole, unmasked rows. */
  public void record(Output recording) {
    Feed.drain(inputs(true).get(0), recording);
  }

  @Override
  public void close() {
    vigils.forEach(Vigil::close);
  }

  private List<Feed.Input> inputs(boolean whole) {
    var tables = session.tablesWithoutOverlap(stretches.stream().map(Stretch::extent).toList());
    List<Feed.Input> inputs = new ArrayList<>();
    for (int i = 0; i < databases.size(); i++) {
      var view = databases.get(i).view();
      inputs.add(
          new Feed.Input(
              stretches.get(i).open(), new Lens(whole ? view.whole() : view, tables.get(i))));
    }
    return inputs;
  }

  private record Folding(NetEffect effect, Delivery notices) implements Output {
    @Override
    public void operation(Operation operation) {
      effect.add(operation);
    }

    @Override
    public void notice(Notice notice) {
      notices.deliver(notice);
    }
  }

  private static final class Counting extends ForwardingOutput {
    private final Summary summary;

    Counting(Output output, Summary summary) {
      super(output);
      this.summary = summary;
    }

    @Override
    public void operation(Operation operation) {
      summary.add(operation);
      super.operation(operation);
    }
  }
}
