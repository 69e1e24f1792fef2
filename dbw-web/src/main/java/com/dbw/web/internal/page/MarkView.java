package com.dbw.web.internal.page;

import com.dbw.Timeline;
import com.dbw.render.TerminalText;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.web.internal.source.Scope;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A mark, and what can be done with it. */
record MarkView(String name, String time, long afterNo, String since, String tables, String reset) {

  /** All marks of a database, newest first. */
  record All(List<MarkView> marks, boolean none, boolean stored) {}

  static MarkView of(Request request, String name, long afterNo, Instant at) {
    return new MarkView(
        TerminalText.escape(name),
        Times.brief(at),
        afterNo,
        request.to("").with("since", name).toString(),
        request.to("table").with("at", name).toString(),
        request.to("reset").with("mark", name).toString());
  }

  static All all(Request request) {
    List<MarkView> marks =
        newestFirst(request)
            .map(mark -> of(request, mark.getKey(), mark.getValue().no(), mark.getValue().at()))
            .toList();
    return new All(marks, marks.isEmpty(), request.database().isStored());
  }

  static List<String> names(Request request) {
    return newestFirst(request).map(Map.Entry::getKey).toList();
  }

  private static Stream<Map.Entry<String, Mark>> newestFirst(Request request) {
    return request.database().browse(Scope.ALL, Timeline::marks).entrySet().stream()
        .sorted(Comparator.comparing(mark -> mark.getValue().at(), Comparator.reverseOrder()));
  }
}
