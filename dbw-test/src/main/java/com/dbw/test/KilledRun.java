package com.dbw.test;

import com.dbw.Baseline;
import com.dbw.Baseline.Leftovers;
import com.dbw.Capture;
import com.dbw.DbwException;
import com.dbw.Transaction;
import com.dbw.UndoRefusedException;
import com.dbw.UsageException;
import com.dbw.Watcher;
import com.dbw.Writer;
import com.dbw.internal.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/**
 * Deals with what an earlier run has left when its process died. The history does not say when that
 * was, and a developer's own work since then has the same writer. So rows are taken back only when
 * the user has said so.
 */
final class KilledRun {
  static final String SETTING = "dbw.leftovers";

  private static final String KEEP = "-D" + SETTING + "=keep to accept the database as it is";

  private KilledRun() {}

  /**
   * Returns once no killed run's rows are in question.
   *
   * @param choice the value of {@link #SETTING}
   * @param age how long this run may have been writing, in a {@code @BeforeAll} method, say
   */
  static void settle(
      Watcher watcher, Optional<String> choice, Duration age, List<String> keptSequences) {
    String chosen = choice.orElse("fail");
    if (!List.of("fail", "undo", "keep").contains(chosen)) {
      throw new UsageException(
          "%s is '%s'. It takes fail, undo or keep.".formatted(SETTING, chosen));
    }
    long asked = System.nanoTime();
    for (Baseline killed : watcher.abandonedBaselines()) {
      Capture now = watcher.start();
      // Taken before the baseline, whose reading may be slow and would move the begin back.
      Duration running = age.plusNanos(System.nanoTime() - asked);
      Instant begin = now.baseline().at().minus(running);
      Predicate<Transaction> earlier = each -> each.at().isBefore(begin);
      Predicate<Transaction> ofTests = earlier.and(each -> TestWriters.mayBeOfTest(watcher, each));
      Leftovers left = killed.leftovers(earlier);
      if (left.rows().total() > 0 && !chosen.equals("keep")) {
        String found =
            "A test run was killed, and these changes since %s are left: %s. They were made by %s."
                .formatted(Words.time(killed.at()), left.rows(), names(left.writers()));
        if (chosen.equals("fail")) {
          throw new DbwException(
              "%s Run once with -D%s=undo to take back those of the tests' writer, or with %s."
                  .formatted(found, SETTING, KEEP));
        }
        undo(killed, ofTests, found);
      }
      killed.windBackSequences(keptSequences);
      killed.forget();
    }
  }

  private static void undo(Baseline killed, Predicate<Transaction> ofTests, String found) {
    String rows = killed.leftovers(ofTests).rows().toString();
    try {
      killed.undo(ofTests);
    } catch (UndoRefusedException e) {
      throw new DbwException(
          "%s They cannot be taken back: %s Repair the rows, and run once with %s."
              .formatted(found, e.reason(), KEEP),
          e);
    }
    LoggerFactory.getLogger(DbwExtension.class).warn("{} Taken back: {}.", found, rows);
  }

  static String names(Collection<Writer> writers) {
    return writers.stream().map(Writer::toString).collect(Collectors.joining("; "));
  }
}
