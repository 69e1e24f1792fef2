package com.dbw.it.wal;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.mine.DatabaseLog;
import com.dbw.spi.LogRange;
import com.dbw.spi.Resources;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spoiled segments. {@code -Ddbw.wal.rounds=N} makes the fuzzing longer. */
class WalDamageIT {
  private static final int FUZZ_ROUNDS = 120 * Integer.getInteger("dbw.wal.rounds", 1);
  private static final int PAGE = 8192;
  private static final List<String> SEGMENTS = new ArrayList<>();

  @TempDir private static Path saved;
  @TempDir private Path dir;

  /** Three segments with the rows 1 to 3000, and a fourth with all that the parsers can read. */
  @BeforeAll
  static void write() throws Exception {
    try (TestServer server = TestServer.start(Mined.DEFAULTS)) {
      TestDatabase db = server.createDatabase();
      db.execute(
          "create table t (n int)", Writer.SCHEMA, Resources.text(WalDamageIT.class, "types.sql"));
      for (int i = 0; i < 3; i++) {
        SEGMENTS.add(Mined.newSegment(db));
        db.execute(
            "do $$ begin for n in %d .. %d loop insert into t values (n); commit; end loop; end $$"
                .formatted(1000 * i + 1, 1000 * i + 1000));
      }
      SEGMENTS.add(Mined.newSegment(db));
      db.executeAsSuperuser("alter role %s set wal_compression = on".formatted(db.owner()));
      new Writer(db, 1, 25).call();
      db.executeAsSuperuser("checkpoint");
      db.execute("alter table item add more int default 1; truncate log");
      new Writer(db, 2, 25).call();
      // Without its bulk of random numbers.
      db.execute(
          Resources.text(WalDamageIT.class, "values.sql")
              .replaceAll("generate_series\\((-1074|[01]), \\d{3,}", "generate_series(1, 9"));

      Mined.saveDictionary(db, saved.resolve("dict"));
      Mined.copy(db, SEGMENTS.get(0), saved.resolve("wal"));
    }
  }

  @Test
  void aTruncatedSegment() throws IOException {
    try (RandomAccessFile file = middleSegment()) {
      file.setLength(50_001);
    }
    assertGap("is truncated at 0/", "(byte 50001)");
  }

  @Test
  void aDamagedSegment() throws IOException {
    try (RandomAccessFile file = middleSegment()) {
      file.seek(50_000);
      file.writeLong(-1);
      file.writeLong(-1);
    }
    assertGap("is damaged at 0/", "Reading goes on at");
  }

  @Test
  void aRecycledSegment() throws IOException {
    try (RandomAccessFile file = middleSegment()) {
      file.write(Files.readAllBytes(dir.resolve(SEGMENTS.get(0))));
    }
    assertGap("was recycled", "(byte 0)");
  }

  @Test
  void aRecycledSegmentAtTheEndIsOneKeptForLater() throws IOException {
    assertThat(gapsWithLastSegment(original(0))).isEmpty();
  }

  @Test
  void aSegmentThatLaterWalHasOverwrittenIsAGapAtTheEndToo() throws IOException {
    assertThat(gapsWithLastSegment(original(2)))
        .singleElement()
        .asString()
        .contains(SEGMENTS.get(1), "was recycled");
  }

  @Test
  void aCleanEndIsNoGap() throws IOException {
    byte[] segment = endingAfterLastCommit();

    assertThat(mine(SEGMENTS.get(0), segment).gaps()).isEmpty();
    assertThat(
            mine(SEGMENTS.get(0) + ".partial", Arrays.copyOf(segment, written(segment) + 8)).gaps())
        .isEmpty();
  }

  @Test
  void aRecycledSegmentsOldPagesAfterTheEndAreNoGap() throws IOException {
    byte[] segment = Files.readAllBytes(original(1));
    byte[] old = Files.readAllBytes(original(0));
    int end = removeSwitch(segment);
    System.arraycopy(old, PAGE, segment, (end / PAGE + 1) * PAGE, PAGE);

    assertThat(mine(SEGMENTS.get(1), segment).gaps()).isEmpty();
  }

  @Test
  void aZeroedLastPageIsAGap() throws IOException {
    byte[] segment = endingAfterLastCommit();
    int page = lastPageInsideARecord(segment);
    Arrays.fill(segment, page, segment.length, (byte) 0);

    assertDamaged(mine(SEGMENTS.get(0), segment), "ends inside a record");
  }

  @Test
  void aWrongLengthInTheLastPageIsAGap() throws IOException {
    byte[] segment = endingAfterLastCommit();
    List<Integer> records = Fuzzer.recordsWithinAPage(segment);
    segment[records.get(records.size() - 1) + 2] = 1;

    assertDamaged(mine(SEGMENTS.get(0), segment), "ends inside a record");
  }

  @Test
  void aPartialSegmentCutInsideARecordIsAGap() throws IOException {
    byte[] segment = endingAfterLastCommit();
    List<Integer> records = Fuzzer.recordsWithinAPage(segment);
    byte[] cut = Arrays.copyOf(segment, records.get(records.size() - 3) + 10);

    assertDamaged(mine(SEGMENTS.get(0) + ".partial", cut), "is truncated");
  }

  @Test
  void anOldFirstPageBeforeValidOnesIsAGap() throws IOException {
    byte[] segment = Files.readAllBytes(original(1));
    System.arraycopy(Files.readAllBytes(original(0)), 0, segment, 0, PAGE);
    Files.copy(original(0), dir.resolve(SEGMENTS.get(0)));
    Files.write(dir.resolve(SEGMENTS.get(1)), segment);

    assertDamaged(Mined.offline(dir, saved.resolve("dict")), "Reading goes on");
  }

  @Test
  void aWrongAddressOfTheOnlyPageIsNotTakenForRecycling() throws IOException {
    byte[] segment = Arrays.copyOf(Arrays.copyOf(Files.readAllBytes(original(1)), PAGE), 3 * PAGE);
    segment[11]--;
    Files.copy(original(0), dir.resolve(SEGMENTS.get(0)));
    Files.write(dir.resolve(SEGMENTS.get(1)), segment);

    assertDamaged(Mined.offline(dir, saved.resolve("dict")), "is damaged");
  }

  @Test
  void ofTwoCopiesOfASegmentTheLongerCountsWhateverItsAge() throws IOException {
    Path stale = Files.copy(original(0), dir.resolve(SEGMENTS.get(1)));
    Files.setLastModifiedTime(stale, FileTime.from(Instant.now().plusSeconds(3600)));

    Mined mined =
        Mined.of(
            new DatabaseLog.Sources(
                null, List.of(original(0), original(1), stale), saved.resolve("dict")),
            LogRange.ALL);

    assertThat(mined.operations()).hasSize(2000);
  }

  /** Returns the first segment as it was before the server switched to the next. */
  private static byte[] endingAfterLastCommit() throws IOException {
    byte[] segment = Files.readAllBytes(original(0));
    removeSwitch(segment);
    return segment;
  }

  /** Zeroes the segment from its last record that lies within a page, and returns that offset. */
  private static int removeSwitch(byte[] segment) {
    List<Integer> records = Fuzzer.recordsWithinAPage(segment);
    int last = records.get(records.size() - 1);
    Arrays.fill(segment, last, segment.length, (byte) 0);
    return last;
  }

  private static int written(byte[] segment) {
    int end = segment.length;
    while (segment[end - 1] == 0) {
      end--;
    }
    return end;
  }

  private static int lastPageInsideARecord(byte[] segment) {
    int page = written(segment) / PAGE * PAGE;
    while ((segment[page + 2] & 1) == 0) {
      page -= PAGE;
    }
    return page;
  }

  private Mined mine(String name, byte[] segment) throws IOException {
    return Mined.offline(Files.write(dir.resolve(name), segment), saved.resolve("dict"));
  }

  private static void assertDamaged(Mined mined, String words) {
    assertThat(mined.gaps()).anyMatch(gap -> gap.contains(words));
    assertThat(mined.damaged()).isTrue();
  }

  private List<String> gapsWithLastSegment(Path content) throws IOException {
    Files.copy(original(0), dir.resolve(SEGMENTS.get(0)));
    Files.copy(content, dir.resolve(SEGMENTS.get(1)));

    Mined mined = Mined.offline(dir, saved.resolve("dict"));

    assertThat(mined.operations()).hasSize(1000);
    return mined.gaps();
  }

  @Test
  void fuzzedSegmentsNeitherCrashNorMislead() throws Exception {
    Path log = saved.resolve("fuzz.log");
    Process fuzzer =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx96m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Fuzzer.class.getName(),
                original(3).toString(),
                saved.resolve("dict").toString(),
                dir.toString(),
                Integer.toString(FUZZ_ROUNDS))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(fuzzer.waitFor(FUZZ_ROUNDS, TimeUnit.SECONDS)).as("ends within its time").isTrue();
      assertThat(Files.readString(log)).matches("(?s).*\\d{3} operations, [1-9]\\d+ noticed\\s*");
    } finally {
      fuzzer.destroyForcibly();
    }
  }

  private static Path original(int index) {
    return saved.resolve("wal").resolve(SEGMENTS.get(index));
  }

  private RandomAccessFile middleSegment() throws IOException {
    for (int i = 0; i < 3; i++) {
      Files.copy(original(i), dir.resolve(SEGMENTS.get(i)));
    }
    return new RandomAccessFile(dir.resolve(SEGMENTS.get(1)).toFile(), "rw");
  }

  private void assertGap(String... words) {
    Mined mined = Mined.offline(dir, saved.resolve("dict"));
    List<Integer> rows =
        mined.operations().stream().map(each -> each.after().get(0).asInt()).toList();

    assertThat(mined.damaged()).isTrue();
    assertThat(mined.gaps().get(0)).contains(SEGMENTS.get(1)).contains(words);
    assertThat(rows).isSorted().doesNotHaveDuplicates().hasSizeLessThan(3000);
    assertThat(rows).filteredOn(n -> n <= 1000 || n > 2000).hasSize(2000);
  }
}
