package com.dbw.it.wal;

import com.dbw.DbwException;
import com.dbw.Operation;
import com.dbw.Row;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;

/**
 * Mines spoiled copies of a segment. It runs in a JVM of its own, so that its heap can be capped.
 */
public final class Fuzzer {
  private static final int PAGE = 8192;

  private Fuzzer() {}

  /** Takes a segment, its dictionary, a folder to work in, and the number of rounds. */
  public static void main(String[] args) throws IOException {
    Path original = Path.of(args[0]);
    Path dictionary = Path.of(args[1]);
    Path file = Path.of(args[2]).resolve(original.getFileName());
    byte[] clean = Files.readAllBytes(original);
    List<Integer> records = recordsWithinAPage(clean);
    // Up to the first blank page, which is where the log ends.
    clean = Arrays.copyOf(clean, (records.get(records.size() - 1) / PAGE + 3) * PAGE);
    Files.write(file, clean);
    List<Operation> truth = Mined.offline(file, dictionary).operations();
    int noticed = 0;
    for (int seed = 0; seed < Integer.parseInt(args[3]); seed++) {
      Random random = new Random(seed);
      boolean forges = seed % 2 == 0;
      Files.write(file, forges ? forged(clean, records, random) : damaged(clean, random));
      try {
        Mined mined = Mined.offline(file, dictionary);
        noticed += mined.damaged() ? 1 : 0;
        if (!forges) {
          requireNothingWrong(truth, mined);
        }
      } catch (DbwException e) {
        noticed++;
      } catch (RuntimeException | Error e) {
        throw new IllegalStateException("Seed " + seed, e);
      }
    }
    System.out.printf("%d operations, %d noticed%n", truth.size(), noticed);
  }

  private static byte[] damaged(byte[] clean, Random random) {
    byte[] bytes = clean.clone();
    int at = random.nextInt(bytes.length);
    int page = at / PAGE * PAGE;
    switch (random.nextInt(5)) {
      case 0 -> bytes = Arrays.copyOf(bytes, at);
      case 1 ->
          Arrays.fill(
              bytes, at, Math.min(bytes.length, at + random.nextInt(3 * PAGE)), (byte) 0xFF);
      case 2 ->
          System.arraycopy(clean, random.nextInt(bytes.length / PAGE) * PAGE, bytes, page, PAGE);
      case 3 -> bytes[page + random.nextInt(24)] ^= (byte) (1 << random.nextInt(8));
      default -> bytes[at] ^= (byte) (1 << random.nextInt(8));
    }
    return bytes;
  }

  /** Changes records and mends their checksums, so that the parsers behind it get the garbage. */
  private static byte[] forged(byte[] clean, List<Integer> records, Random random) {
    ByteBuffer bytes = ByteBuffer.wrap(clean.clone()).order(ByteOrder.LITTLE_ENDIAN);
    for (int n = 1 + random.nextInt(records.size() / 4); n > 0; n--) {
      int at = records.get(random.nextInt(records.size()));
      int length = bytes.getInt(at);
      // Mostly behind the block headers, where a change is not found out at once.
      int from = length > 60 && random.nextInt(20) > 0 ? 50 : 24;
      if (length > from) {
        bytes.put(
            at + from + random.nextInt(length - from),
            (byte) (random.nextBoolean() ? random.nextInt() : 0x7F + random.nextInt(2) * 0x80));
      }
      CRC32C crc = new CRC32C();
      crc.update(bytes.array(), at + 24, length - 24);
      crc.update(bytes.array(), at, 20);
      bytes.putInt(at + 20, (int) crc.getValue());
    }
    return bytes.array();
  }

  static List<Integer> recordsWithinAPage(byte[] segment) {
    ByteBuffer bytes = ByteBuffer.wrap(segment).order(ByteOrder.LITTLE_ENDIAN);
    List<Integer> records = new ArrayList<>();
    for (int page = 0; page + PAGE <= segment.length && bytes.getShort(page) != 0; page += PAGE) {
      int at = page + (page == 0 ? 40 : 24) + bytes.getInt(page + 16);
      for (at = (at + 7) & -8;
          at < page + PAGE && bytes.getInt(at) > 0 && at + bytes.getInt(at) <= page + PAGE; ) {
        records.add(at);
        at = (at + bytes.getInt(at) + 7) & -8;
      }
    }
    return records;
  }

  /** Whatever is shown did happen, and if anything is missing, that is said. */
  private static void requireNothingWrong(List<Operation> truth, Mined mined) {
    int next = 0;
    for (Operation operation : mined.operations()) {
      while (next < truth.size() && !isPartOf(operation, truth.get(next))) {
        next++;
      }
      if (next++ >= truth.size()) {
        throw new AssertionError("This did not happen: " + operation);
      }
    }
    if (!mined.damaged() && !mined.operations().equals(truth)) {
      throw new AssertionError("Changes are missing without a word");
    }
  }

  private static boolean isPartOf(Operation found, Operation real) {
    return found.transaction().equals(real.transaction())
        && found.kind() == real.kind()
        && found.table().name().equals(real.table().name())
        && isPartOf(found.before(), real.before())
        && isPartOf(found.after(), real.after());
  }

  private static boolean isPartOf(Row found, Row real) {
    return found == null
        || found.toMap().entrySet().stream()
            .allMatch(
                each ->
                    each.getValue().isUnknown()
                        || each.getValue().equals(real.toMap().get(each.getKey())));
  }
}
