package com.dbw.internal.source.trigger;

import com.dbw.Database;
import com.dbw.Notice.Cause;
import com.dbw.Status;
import com.dbw.TableName;
import com.dbw.TriggerSetup;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.local.LocalHistory;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.provision.Provisioner;
import com.dbw.internal.provision.TriggerRemoval;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.Snapshot;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.LogicalCapture;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Reports and removes what dbw has in a source's database, logical capture's objects included. */
record InstalledTriggers(TriggerSource source) implements TriggerSetup {

  @Override
  public Database database() {
    return source.database();
  }

  @Override
  public String place() {
    return source.link().connector().endpoint().place();
  }

  @Override
  public boolean isInstalled() {
    return source.isInstalled();
  }

  @Override
  public boolean hasHistory() {
    return source.hasHistory();
  }

  @Override
  public boolean isTemporary() {
    return source.isTemporary();
  }

  @Override
  public boolean canLeave() {
    return source.local().isPresent();
  }

  @Override
  public Optional<Range> savedLocally() {
    return source.local().map(LocalHistory::stored).filter(numbers -> !numbers.isEmpty());
  }

  @Override
  public boolean wasReplaced() {
    return source.local().filter(LocalHistory::isOfFormerDatabase).isPresent();
  }

  @Override
  public boolean wasTouched() {
    return source.wasTouched();
  }

  @Override
  public boolean isKeptByDefault() {
    return source.link().connector().dialect().keepsTriggers();
  }

  @Override
  public boolean isInUseElsewhere() {
    return installation().hasCompany();
  }

  @Override
  public Status status() {
    Snapshot now = installation().snapshot();
    Status status =
        now.state() == State.ABSENT
            ? Status.of(database(), now, null, Map.of())
            : Status.of(database(), now, installation().storage(), source.own().log().marks());
    return status.with(logical().map(each -> each.subscribers(source.link())).orElse(List.of()));
  }

  @Override
  public List<Status.TableStatus> skippedButWritable() {
    if (source.provisioner().remarks().isEmpty()) {
      return List.of(); // each skipped table gets a remark
    }
    // A statement on a parent changes its children's rows without any grant on them.
    Set<TableName> heirs = installation().hierarchy().ancestors().keySet();
    return status().tables().stream()
        .filter(table -> table.isSkipped() && EventFilter.passes(table.name(), source::shows))
        .filter(
            table ->
                heirs.contains(table.name())
                    || source
                        .link()
                        .call(connection -> WriteGrants.exist(connection, table.name())))
        .toList();
  }

  @Override
  public int remove() {
    Provisioner provisioner = source.provisioner();
    Watch watch = provisioner.spec().watch();
    // All of a user's runs with a URL are one watch, and each run may have other tables.
    boolean shared = source.target().file() == null && watch.pid() == null;
    return source
        .link()
        .call(
            connection -> {
              provisioner.stop();
              return new TriggerRemoval(installation(), waiting())
                  .leave(
                      watch,
                      table -> !shared || provisioner.hasWatched(table.id()),
                      dead -> HistoryBaseline.isStored(dead, source));
            });
  }

  @Override
  public void purge() {
    logical()
        .ifPresent(
            each ->
                RetryPolicy.retry(
                    RetryPolicy.FOR_PURGE, waiting(), () -> each.purge(source.link())));
    RetryPolicy.retry(RetryPolicy.FOR_PURGE, waiting(), installation()::purge);
    source.local().ifPresent(LocalHistory::delete);
  }

  private Installation installation() {
    return source.own().installation();
  }

  private Optional<LogicalCapture> logical() {
    return source.link().connector().service(LogicalCapture.class, LogicalCapture::type);
  }

  private Consumer<String> waiting() {
    return source.notifier().of(Cause.WAITING_FOR_LOCK);
  }
}
