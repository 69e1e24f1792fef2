package com.dbw.render;

import static com.dbw.render.JsonBuffer.quote;

import com.dbw.Status;
import com.dbw.Status.TableStatus;
import com.dbw.TableName;
import com.dbw.spi.Installation.Storage;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The line of {@code dbw status --format json} for one database. */
public final class StatusJson {
  private StatusJson() {}

  /** Returns one object, with its line's end. */
  public static String of(Status status) {
    Storage storage = status.storage();
    return "{\"db\":%s,\"type\":%s,\"installed\":%s,\"operations\":%s,\"bytes\":%s,\"marks\":%s,\"tables\":%s,\"logical\":%s}\n"
        .formatted(
            quote(status.database().name()),
            quote(status.database().type()),
            storage != null,
            storage == null ? 0 : storage.operations(),
            storage == null ? null : storage.bytes(),
            array(
                status.marks().entrySet().stream()
                    .sorted(Comparator.comparing(mark -> mark.getValue().at()))
                    .toList(),
                mark ->
                    "{\"name\":%s,\"no\":%s,\"at\":\"%s\"}"
                        .formatted(
                            quote(mark.getKey()),
                            mark.getValue().no(),
                            Timestamps.iso().of(mark.getValue().at()))),
            array(status.tables(), StatusJson::table),
            array(
                status.subscribers(),
                each ->
                    "{\"by\":%s,\"running\":%s,\"tables\":%s}"
                        .formatted(
                            quote(each.description()),
                            each.alive(),
                            array(each.tables(), table -> "{" + name(table) + "}"))));
  }

  private static String table(TableStatus table) {
    return "{%s,\"triggers\":\"%s\",\"watches\":%s,\"obstacle\":%s}"
        .formatted(
            name(table.name()),
            table.triggers().name().toLowerCase(Locale.ROOT),
            array(
                table.watches(),
                watch ->
                    "{\"by\":%s,\"with\":%s}".formatted(quote(watch.who()), quote(watch.label()))),
            quote(table.obstacle()));
  }

  private static String name(TableName table) {
    return "\"schema\":" + quote(table.schema()) + ",\"table\":" + quote(table.name());
  }

  private static <T> String array(Collection<T> items, Function<T, String> json) {
    return items.stream().map(json).collect(Collectors.joining(",", "[", "]"));
  }
}
