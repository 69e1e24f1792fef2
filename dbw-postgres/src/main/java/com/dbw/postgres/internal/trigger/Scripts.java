package com.dbw.postgres.internal.trigger;

import com.dbw.postgres.internal.sql.CopyMark;
import com.dbw.postgres.internal.sql.ExactValues;
import com.dbw.spi.Resources;
import java.util.List;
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

  private final String install =
      Stream.of(
              "schema",
              "tables",
              "upgrade",
              "layout",
              "capture",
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
              "trial",
              "seal")
          .map(name -> Resources.text(Scripts.class, name + ".sql"))
          .collect(Collectors.joining("\n"))
          .replace("${log}", Resources.text(Scripts.class, "log.sql").strip())
          .replace("${retired functions}", RETIRED_FUNCTIONS)
          .replace("${subject is filled by copy}", CopyMark.isOn("subject"))
          .replace("${c.oid is filled by copy}", CopyMark.isOn("c.oid"))
          .replace("${format version}", String.valueOf(FORMAT_VERSION))
          .replace("${exact values}", ExactValues.each("set ", "\n", true))
          .replace("${index plans}", INDEX_PLANS);

  /**
   * Creates what is missing, upgrades an older format and replaces the functions. Keeps all data.
   */
  String install() {
    return install;
  }

  String uninstall() {
    return Resources.text(Scripts.class, "uninstall.sql")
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

  List<String> indexes() {
    return names("create index if not exists (\\w+)");
  }

  private List<String> names(String regex) {
    return Pattern.compile(regex).matcher(install).results().map(found -> found.group(1)).toList();
  }
}
