package com.dbw.postgres.internal.trigger;

import com.dbw.postgres.internal.sql.CopyMark;
import com.dbw.postgres.internal.sql.ExactValues;
import com.dbw.postgres.internal.sql.ToolTables;
import com.dbw.spi.Resources;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The SQL that creates and drops schema dbw. */
final class Scripts {
  /** Raise it with the first change to the scripts after a release, and extend upgrade.sql. */
  static final int FORMAT_VERSION = 2;

  /** The functions of older formats that this one lacks, or has with other parameters. */
  private static final String RETIRED_FUNCTIONS =
      "dbw.note_gap(oid, text), dbw.store_gap(text, text, text, text)";

  /**
   * Statistics mislead here: the audit table, and pg_trigger in a first start, grow all at once.
   */
  private static final String INDEX_PLANS =
      "set enable_seqscan = off set enable_bitmapscan = off set jit = off set work_mem = '16MB'"
          + " set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan";

  /**
   * With these OIDs as constants in it, PostgreSQL plans a writer's expression again when one of
   * the tables is altered, emptied or dropped.
   */
  private static final String TABLES_OF_THE_PLAN =
      "dbw.relation(case when false then subject end),"
          + " dbw.own_table('dbw_layout'), dbw.own_table('dbw_audit')";

  /** Whether a writer asks dbw.stops_recording. That is slow, so one row in 256 does. */
  private static final String IS_STOPPED_OR_SAMPLED =
      "(pg_sequence_last_value(dbw.own_table('dbw_stopped')) < 0"
          + " or pg_lsn_hash(pg_current_wal_insert_lsn()) > 2130706432)";

  private final String install =
      Stream.of(
              "schema",
              "tables",
              "upgrade",
              "layout",
              "settings",
              "history-limit",
              "capture",
              "numbering",
              "history",
              "search",
              "triggers",
              "verify",
              "definitions",
              "schema-changes",
              "found-rows",
              "truncated-rows",
              "transfer",
              "undo-log",
              "ancestors",
              "loaded-rows",
              "privileges",
              "trial",
              "seal")
          .map(name -> Resources.text(Scripts.class, name + ".sql"))
          .collect(Collectors.joining("\n"))
          .transform(Scripts::pasteLog)
          .replace("${tables of the plan}", TABLES_OF_THE_PLAN)
          .replace("${is stopped or sampled}", IS_STOPPED_OR_SAMPLED)
          .replace("${retired functions}", RETIRED_FUNCTIONS)
          .replace("${subject is filled by copy}", CopyMark.isOn("subject"))
          .replace("${c.oid is filled by copy}", CopyMark.isOn("c.oid"))
          .replace("${c is of a tool}", ToolTables.includes("c"))
          .replace("${c is a work table}", ToolTables.isWorkTable("c"))
          .replace("${format version}", String.valueOf(FORMAT_VERSION))
          .replace("${exact values}", ExactValues.each("set ", "\n", true))
          .replace("${index plans}", INDEX_PLANS);

  /** Replaces <code>${log: OLD, NEW}</code> with log.sql, for those two images. */
  private static String pasteLog(String script) {
    String log = Resources.text(Scripts.class, "log.sql").strip();
    return Pattern.compile("\\$\\{log: (.*)}")
        .matcher(script)
        .replaceAll(call -> Matcher.quoteReplacement(log.replace("${images}", call.group(1))));
  }

  /**
   * Creates what is missing, upgrades an older format and replaces the functions. Keeps all data.
   */
  String install() {
    return install;
  }

  /** With {@code keepsFoundSchema}, the schema stays if dbw has not created it. */
  String uninstall(boolean keepsFoundSchema) {
    return Resources.text(Scripts.class, "uninstall.sql")
        .replace("${keeps found schema}", String.valueOf(keepsFoundSchema))
        .replace("${retired functions}", RETIRED_FUNCTIONS)
        .replace("${functions}", "dbw." + String.join(", dbw.", functions()))
        .replace("${tables}", "dbw." + String.join(", dbw.", tables()));
  }

  List<String> functions() {
    return names("create or replace function dbw\\.(\\w+)");
  }

  List<String> tables() {
    return names("create table if not exists dbw\\.(\\w+)");
  }

  List<String> indexesAndSequences() {
    return names("create (?:index|sequence) if not exists (?:dbw\\.)?(\\w+)");
  }

  private List<String> names(String regex) {
    return Pattern.compile(regex).matcher(install).results().map(found -> found.group(1)).toList();
  }
}
