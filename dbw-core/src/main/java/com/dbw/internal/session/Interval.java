package com.dbw.internal.session;

import com.dbw.Event;
import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Summary;
import com.dbw.feed.View;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.history.Position;
import com.dbw.internal.history.Stretch;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.NetEffect;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.pipeline.TransactionDelimiter;
import com.dbw.internal.provision.BackgroundTableScanner;
import com.dbw.internal.source.Follower;
import com.dbw.spi.AuditSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What is committed in a session's databases between two moments. It can be read many times. */
public final class Interval implements AutoCloseable {
  private final Session session;
  private final List<Site> sites;
  private final List<Position> starts;
  private final List<BackgroundTableScanner> vigils;
  private final List<Taping> tapings;
  private List<Stretch> stretches = List.of();

  /** Starts now. Until its end, new tables are taken up in the background. */
  public Interval(Session session) {
    this.session = session;
    this.sites = session.sites();
    this.starts = sites.stream().map(Site::now).toList();
    this.vigils =
        session.databases().stream()
            .map(database -> new BackgroundTableScanner(database.upkeep()))
            .toList();
    this.tapings = session.followers().stream().map(Taping::new).toList();
  }

  /** Ends now. */
  public void end() {
    vigils.forEach(BackgroundTableScanner::close);
    List<Stretch> ended = new ArrayList<>();
    for (int i = 0; i < sites.size(); i++) {
      Site site = sites.get(i);
      Position start = starts.get(i);
      ended.add(
          RetryPolicy.reconnecting(
              RetryPolicy.USUAL, site.reader()::tell, () -> site.since(start)));
    }
    stretches = ended;
    tapings.forEach(Taping::end);
  }

  /** Sends the changes, or their net effect, to an output, and returns their counts. */
  public Summary show(Output output, boolean net) {
    Summary summary = new Summary();
    Output counting = ForwardingOutput.observed(output, summary::add);
    if (!net) {
      new Pipeline(parts().stream().map(part -> part.input(view -> view)).toList(), Duration.ZERO)
          .run(counting);
      return summary;
    }
    TransactionDelimiter delivery = new TransactionDelimiter(counting);
    for (Part part : parts()) {
      if (part.isNet) {
        Pipeline.drain(part.input(view -> view), new Folding(delivery::deliver, delivery));
        delivery.endTransaction();
        continue;
      }
      NetEffect effect = new NetEffect();
      Pipeline.drain(part.input(View::whole), new Folding(effect::add, delivery));
      // The filters have chosen the changes. Here they would judge the folded rows.
      EventFilter lens = part.lenses.apply(View::unfiltered);
      lens.apply(List.<Event>copyOf(effect.operations())).forEach(delivery::deliver);
      delivery.endTransaction();
    }
    counting.finish();
    return summary;
  }

  /** Sends the first database's changes to an output, with whole, unmasked rows. */
  public void record(Output recording) {
    Part first = parts().get(0);
    Pipeline.drain(first.input(View::whole), recording);
  }

  @Override
  public void close() {
    vigils.forEach(BackgroundTableScanner::close);
    tapings.forEach(Taping::close);
  }

  private List<Part> parts() {
    Scope scope = session.scope();
    List<Part> parts = new ArrayList<>();
    for (int i = 0; i < sites.size(); i++) {
      Site site = sites.get(i);
      parts.add(
          new Part(
              stretches.get(i).open(), adjust -> site.lens(scope, adjust, each -> true), false));
    }
    for (Taping taping : tapings) {
      Follower follower = taping.follower();
      parts.add(
          new Part(
              taping.play(),
              adjust -> new EventFilter(adjust.apply(follower.view()), scope.tables(follower)),
              !follower.seesEveryChange()));
    }
    return parts;
  }

  /** One reading of one source, whose view can be adjusted. */
  private record Part(
      AuditSource source, Function<UnaryOperator<View>, EventFilter> lenses, boolean isNet) {
    Pipeline.Input input(UnaryOperator<View> adjust) {
      return new Pipeline.Input(source, lenses.apply(adjust));
    }
  }

  private record Folding(Consumer<Operation> effect, TransactionDelimiter notices)
      implements Output {
    @Override
    public void operation(Operation operation) {
      effect.accept(operation);
    }

    @Override
    public void notice(Notice notice) {
      notices.deliver(notice);
    }
  }
}
