package com.dbw.internal.provision;

import com.dbw.spi.Installation.Watch;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/**
 * The watches of runs that leave the database and take the history along. Such a watch is removed
 * only after the history was saved, so that a run which is killed loses nothing.
 */
public final class RunWatches {
  private static final String PREFIX = "run/";

  private RunWatches() {}

  /** Returns a new one for this process, in place of a lasting watch. */
  public static Watch insteadOf(Watch lasting) {
    ProcessHandle process = ProcessHandle.current();
    return new Watch(
        prefixOf(process) + UUID.randomUUID(), lasting.label(), lasting.who(), process.pid());
  }

  public static boolean isRun(Watch watch) {
    return watch.id().startsWith(PREFIX);
  }

  /**
   * Tells whether a run's process has ended. That of another machine has if no other dbw is
   * connected, since a watch and {@code dbw run} keep asking the database. The same goes for a
   * process id that may have been given out again, as in a container.
   *
   * @param who this user and machine
   */
  public static boolean hasEnded(Watch run, String who, BooleanSupplier hasCompany) {
    Long pid = run.pid();
    if (pid != null && run.who().equals(who)) {
      Optional<ProcessHandle> process = ProcessHandle.of(pid);
      if (process.isEmpty() || run.id().startsWith(prefixOf(process.get()))) {
        return process.isEmpty();
      }
    }
    return !hasCompany.getAsBoolean();
  }

  private static String prefixOf(ProcessHandle process) {
    return PREFIX + process.info().startInstant().orElse(Instant.EPOCH).toEpochMilli() + "/";
  }
}
