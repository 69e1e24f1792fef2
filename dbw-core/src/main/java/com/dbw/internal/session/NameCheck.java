package com.dbw.internal.session;

import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.internal.mask.KnownColumns;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.source.ChangeSource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Checks the tables and masks that the user named against a session's planned sources. A name that
 * fits any source will do, but a config's mask must fit that config's own database.
 */
public record NameCheck(ConnectedSources sources, TableList tables, ColumnList masks) {

  /**
   * Throws a {@link UsageException} for a name that means nothing.
   *
   * @param existing the names that the sources' plans gave
   * @param acceptsDropped whether the name of a dropped table is accepted if a history still has it
   */
  public void run(List<TableName> existing, boolean acceptsDropped) {
    // A name may be that of a table in a database that is down.
    boolean allReachable = sources.outages().isEmpty();
    if (allReachable) {
      List<TableName> names = new ArrayList<>(existing);
      if (acceptsDropped) {
        names.addAll(dropped(existing));
      }
      checkTables(names);
    }
    Supplier<KnownColumns> ofAll = () -> columns(sources.reachable(), ChangeSource::columns);
    if (!masks.isEmpty()) {
      ofAll.get().checkMasks(masks);
      ofAll.get().requireMasks(allReachable ? masks : ColumnList.NONE);
    }
    sources.reachable().forEach(source -> source.warnOfUnknownColumns(ofAll));
    sources.targets().stream()
        .map(ConnectedTarget::target)
        .filter(config -> !config.mask().isEmpty())
        .forEach(this::checkMasks);
  }

  private Set<TableName> dropped(List<TableName> existing) {
    Set<TableName> present = Set.copyOf(existing);
    Map<TableName, Set<TableName>> former = new LinkedHashMap<>();
    for (ChangeSource source : sources.reachable()) {
      source.storedHistory().ifPresent(history -> former.putAll(history.formerNames()));
    }
    former.keySet().removeAll(present);
    Set<TableName> dropped = new LinkedHashSet<>();
    former.forEach(
        (name, otherNames) ->
            otherNames.stream()
                .filter(present::contains)
                .findFirst()
                .ifPresentOrElse(
                    now -> refuseFormerName(existing, name, now), () -> dropped.add(name)));
    return dropped;
  }

  private void refuseFormerName(List<TableName> existing, TableName former, TableName now) {
    for (TableList.Entry entry : tables.named()) {
      Predicate<TableName> named = entry.matcher(existing, null);
      if (named.test(former) && existing.stream().noneMatch(named)) {
        throw new UsageException(
            "%s: %s is now called %s. Use the new name, which also finds its earlier changes."
                .formatted(entry.origin(), former, now));
      }
    }
  }

  private void checkTables(List<TableName> names) {
    tables.check(names, null);
    for (TableList.Entry entry : tables.named()) {
      List<TableName> found = names.stream().filter(entry.matcher(names, null)).toList();
      if (found.stream().noneMatch(this::isWatched)) {
        throw new UsageException(
            "%s: %s is not watched. Add it to 'tables:' in the config."
                .formatted(entry.origin(), found.get(0)));
      }
    }
  }

  private boolean isWatched(TableName name) {
    return sources.reachable().stream()
        .anyMatch(source -> EventFilter.passes(name, source::covers));
  }

  private void checkMasks(Target config) {
    List<ChangeSource> own =
        sources.of(
            each -> each.outage() == null && each.target().database().equals(config.database()));
    KnownColumns columns = columns(own, ChangeSource::columns);
    columns.checkMasks(config.mask());
    List<String> lacking = config.mask().entries().stream().filter(columns::lack).toList();
    if (!lacking.isEmpty()) {
      KnownColumns unread = columns(own, ChangeSource::columnsOfDatabase);
      columns.requireMasks(new ColumnList(lacking.stream().filter(unread::lack).toList()));
    }
  }

  private static KnownColumns columns(
      List<ChangeSource> of, Function<ChangeSource, KnownColumns> which) {
    return of.stream().map(which).reduce(new KnownColumns(Map.of()), KnownColumns::and);
  }
}
