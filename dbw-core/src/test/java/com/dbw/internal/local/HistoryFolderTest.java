package com.dbw.internal.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Column;
import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Value;
import com.dbw.internal.spill.StateFiles;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Installation;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryFolderTest {
  private static final Database SHOP = new Database("shop", "test");
  private static final Table TABLE =
      new Table(
          "1",
          new TableName(null, "t"),
          List.of(new Column("v", "text", Column.Kind.TEXT, 3)),
          List.of(0));

  /** A page has 4 operations and a transaction 6, so that their ends differ. */
  private static final int PAGE = 4;

  private static final int TRANSACTION = 6;

  @TempDir Path dir;

  @Test
  void readsBackWhatWasSavedInPrivateFiles() throws IOException {
    HistoryFolder folder = folder(1 << 30);
    save(folder, 12);
    save(folder, 24);
    LocalLog log = new LocalLog(folder, folder(1 << 30).read());

    assertThat(events(log)).isEqualTo(operations(1, 24));
    assertThat(log.transactionOf(9)).contains(new Range(7, 12));
    assertThat(log.transaction("2")).contains(new Range(13, 18));
    assertThat(log.firstSince(Instant.ofEpochSecond(1))).hasValue(7);
    assertThat(log.read(new Range(5, 24), true).midTransaction()).isTrue();
    assertThat(log.read(new Range(9, 24), true).midTransaction()).isFalse();
    for (Path file : files(folder)) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
  }

  @Test
  void keepsTheNewestOperationsThatFit() throws IOException {
    HistoryFolder folder = folder(4000);

    Range stored = save(folder, 240).stored();

    assertThat(stored.first()).isBetween(2L, 230L);
    assertThat(events(new LocalLog(folder, folder.read())))
        .isEqualTo(operations(stored.first(), 240));
    assertThat(
            files(folder).stream()
                .filter(file -> !file.endsWith("index"))
                .mapToLong(file -> file.toFile().length())
                .sum())
        .isLessThanOrEqualTo(4000);
  }

  @Test
  void deletesWhatIsOverAWeekOld() throws IOException {
    HistoryFolder folder = folder(1 << 30);
    save(folder, 6);
    age(folder);
    save(folder, 12);

    assertThat(folder.read().stored()).isEqualTo(new Range(7, 12));
    assertThat(files(folder)).hasSize(2);

    age(folder);
    Path foreign = Files.createDirectory(dir.resolve("notes"));
    folder.store().sweep();
    assertThat(folder.path().getParent()).doesNotExist();
    assertThat(foreign).exists();
  }

  @Test
  void damageIsNeverReadAsData() throws IOException {
    HistoryFolder folder = folder(1 << 30);
    Index saved = save(folder, 8);
    Random random = new Random(16);
    for (Path file : files(folder)) {
      byte[] sound = Files.readAllBytes(file);
      for (int round = 0; round < 100; round++) {
        byte[] damaged =
            Arrays.copyOf(
                sound, round % 2 == 0 ? sound.length : 1 + random.nextInt(sound.length - 1));
        damaged[random.nextInt(damaged.length)] ^= (byte) (1 + random.nextInt(255));
        Files.write(file, damaged);
        try {
          Index index = folder.read();
          assertThat(index).isEqualTo(saved);
          List<Event> events = events(new LocalLog(folder, index));
          List<Event> read = events.stream().filter(Operation.class::isInstance).toList();
          assertThat(operations(1, 8)).containsAll(read);
          assertThat(read.size() == 8 || events.stream().anyMatch(Notice.class::isInstance))
              .isTrue();
        } catch (DbwException e) {
          assertThat(e).hasMessageContainingAll("Cannot read the local history", "-p");
        }
      }
      Files.write(file, sound);
    }
  }

  @Test
  void refusesANewerFormat() throws IOException {
    HistoryFolder folder = folder(1 << 30);
    save(folder, 1);
    byte[] index = Files.readAllBytes(folder.path().resolve("index"));
    index["dbw history".length() + 3] = 2;
    Files.write(folder.path().resolve("index"), index);

    assertThatThrownBy(() -> save(folder, 2)).hasMessageContaining("format 2 needs a newer dbw");
    assertThat(files(folder)).hasSize(2);
  }

  /** A default method that is not passed on would silently hide the dialect's own. */
  @Test
  void theJoinedHistoryPassesEveryMethodOn() {
    assertThat(inherited(JoinedLog.class, AuditLog.class)).containsExactly("isElsewhere");
    assertThat(inherited(JoinedInstallation.class, Installation.class)).isEmpty();
  }

  private static List<String> inherited(Class<?> wrapper, Class<?> type) {
    return Stream.of(wrapper.getMethods())
        .filter(method -> method.getDeclaringClass() == type)
        .map(Method::getName)
        .toList();
  }

  private HistoryFolder folder(long mostBytes) {
    HistoryStore store = new HistoryStore(dir, mostBytes);
    return new HistoryFolder(
        store, store.folderOf("here").resolve(StateFiles.fileName("shop")), SHOP);
  }

  private static Index save(HistoryFolder folder, long upTo) {
    return folder.update(
        old -> {
          Index index = old.withRun("up to " + upTo, old.last(), List.of(), SHOP, Instant.now());
          List<Block> blocks = new ArrayList<>(index.blocks());
          try (SegmentWriter writer =
              new SegmentWriter(folder, source(), UnaryOperator.identity(), 0)) {
            blocks.addAll(writer.copy(new Range(index.last() + 1, upTo)));
          }
          return new Index(upTo, index.runs(), blocks, List.of());
        });
  }

  private static AuditLog source() {
    return (AuditLog)
        Proxy.newProxyInstance(
            AuditLog.class.getClassLoader(),
            new Class<?>[] {AuditLog.class},
            (proxy, method, arguments) -> {
              if (arguments[0] instanceof Range range) {
                long last = Math.min(range.last(), range.first() + PAGE - 1);
                return new Page(
                    operations(range.first(), last), new Range(range.first(), last), false);
              }
              long first = ((long) arguments[0] - 1) / TRANSACTION * TRANSACTION + 1;
              return Optional.of(new Range(first, first + TRANSACTION - 1));
            });
  }

  private static List<Event> operations(long first, long last) {
    return LongStream.rangeClosed(first, last).mapToObj(HistoryFolderTest::operation).toList();
  }

  private static Event operation(long no) {
    long id = (no - 1) / TRANSACTION;
    Instant at = Instant.ofEpochSecond(id, 1000);
    String text =
        new Random(no)
            .ints(no % 9, 0, 0x3000)
            .mapToObj(Character::toString)
            .collect(Collectors.joining());
    return new Operation(
        no,
        new Transaction(SHOP, String.valueOf(id), at, "ada", null, "", "7", "🙂"),
        at,
        Operation.Kind.UPDATE,
        TABLE,
        new Row(TABLE, List.of(List.of(Value.Absent.values()).get((int) (no % 5)))),
        new Row(TABLE, List.of(new Value.Text(text))),
        no % 2 == 0 ? null : "update t");
  }

  private static List<Event> events(LocalLog log) {
    Range stored = log.advance().stored();
    List<Event> events = new ArrayList<>();
    for (long next = stored.first(); next <= stored.last(); ) {
      Page page = log.read(new Range(next, stored.last()), true);
      events.addAll(page.events());
      next = page.covers().last() + 1;
    }
    return events;
  }

  private static List<Path> files(HistoryFolder folder) throws IOException {
    try (Stream<Path> files = Files.list(folder.path())) {
      return files.sorted().toList();
    }
  }

  private static void age(HistoryFolder folder) throws IOException {
    for (Path file : files(folder)) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(Duration.ofDays(8))));
    }
  }
}
