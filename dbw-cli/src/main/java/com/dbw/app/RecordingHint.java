package com.dbw.app;

import com.dbw.Session;
import com.dbw.TriggerSetup;
import java.util.ArrayList;
import java.util.List;

/** Tells a user who looks for changes that dbw did not record what to do instead. */
record RecordingHint(Targets targets, Arguments arguments) {
  private static final String USUAL_TIME = "15m";

  /** Tells whether a planned session has nothing to read, and will start no capture. */
  static boolean isNothingRecorded(Session session) {
    return !session.triggers().isEmpty()
        && session.triggers().stream().allMatch(each -> each.isTemporary() && !each.hasHistory());
  }

  /** Tells whether dbw is in none of a planned session's databases, and is not asked to stay. */
  static boolean isNotRecording(Session session) {
    return !session.triggers().isEmpty()
        && session.triggers().stream().allMatch(each -> each.isTemporary() && !each.isInstalled());
  }

  String nothingRecorded(Session session) {
    List<String> names =
        session.triggers().stream().map(TriggerSetup::database).map(each -> each.name()).toList();
    String reason =
        session.triggers().stream().allMatch(TriggerSetup::wasReplaced)
            ? "which was dropped and created again after dbw last ran there"
            : "or it has been deleted since";
    return "Nothing was recorded in %s, %s. %s"
        .formatted(String.join(", ", names), reason, remedies());
  }

  String remedies() {
    return "To record, keep a watch open (%s), or set a mark (%s). The database's own log may have earlier changes: %s"
        .formatted(
            command(List.of("dbw"), List.of()),
            command(List.of("dbw", "mark"), List.of("start")),
            command(List.of("dbw", "wal"), walFlags()));
  }

  private List<String> walFlags() {
    List<String> words = new ArrayList<>();
    arguments
        .value(Flag.TX)
        .ifPresentOrElse(
            id -> words.addAll(List.of(Flag.TX.toString(), id)),
            () -> words.addAll(List.of("--from", time())));
    for (Flag flag : List.of(Flag.TABLES, Flag.MASK)) {
      arguments.values(flag).forEach(value -> words.addAll(List.of(flag.toString(), value)));
    }
    return words;
  }

  /** A selection by count, number or mark names no time. */
  private String time() {
    return Flag.SELECTIONS.stream()
        .flatMap(flag -> arguments.values(flag).stream())
        .filter(text -> text.matches("\\d+[smhd]|\\d+[:-].*"))
        .findFirst()
        .orElse(USUAL_TIME);
  }

  private String command(List<String> start, List<String> flags) {
    List<String> words = new ArrayList<>(start);
    words.addAll(targets.words());
    words.addAll(flags);
    return CommandLines.of(words);
  }
}
