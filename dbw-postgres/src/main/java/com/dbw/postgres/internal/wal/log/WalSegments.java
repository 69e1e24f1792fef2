package com.dbw.postgres.internal.wal.log;

import static com.dbw.postgres.internal.wal.log.Bytes.i32;
import static com.dbw.postgres.internal.wal.log.Bytes.i64;
import static com.dbw.postgres.internal.wal.log.Bytes.u16;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.dbw.DbwException;
import com.dbw.UsageException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The segments that make up one server's log, along its newest timeline. */
public final class WalSegments implements WalInput {
  public static final int PAGE = 8192;
  static final int LONG_HEADER = 40;

  private static final Map<Integer, Integer> MAJORS =
      Map.of(0xD106, 13, 0xD10D, 14, 0xD110, 15, 0xD113, 16, 0xD116, 17, 0xD118, 18);
  private static final Pattern SEGMENT = Pattern.compile("(?i)[0-9A-F]{24}(\\.partial)?");
  private static final Pattern COMPRESSED =
      Pattern.compile("(?i)[0-9A-F]{24}\\b.*\\.(gz|lz4|zst|bz2|xz|br|zip)(\\.partial)?");
  private static final Pattern SWITCH =
      Pattern.compile("(?m)^\\W*(\\d{1,9})\\s+(\\p{XDigit}{1,8})/(\\p{XDigit}{1,8})");

  private final WalFiles files;
  private final Header header;
  private final NavigableMap<Long, String> byStart = new TreeMap<>();

  private record Header(int magic, long system, int size) {}

  /** Finds the segments among the files. */
  public WalSegments(WalFiles files) {
    this.files = files;
    Set<String> all = files.names();
    List<String> names = all.stream().filter(SEGMENT.asMatchPredicate()).sorted().toList();
    for (String name : new TreeSet<>(all)) {
      if (COMPRESSED.matcher(name).matches() && !all.contains(name.substring(0, 24))) {
        throw new UsageException(
            name + " is compressed. Unpack it, or leave it out with --exclude.");
      }
    }
    if (names.isEmpty()) {
      throw new UsageException(
          "None of the files is a WAL segment, whose name is 24 hexadecimal digits. Name the folder pg_wal, or an archive of it.");
    }
    this.header = commonHeader(names);
    NavigableMap<Long, Long> timelines = timelines(names, all);
    for (String name : names) {
      long start = (part(name, 1) << 32) + part(name, 2) * header.size;
      // A timeline's first segment repeats what came before the switch.
      Map.Entry<Long, Long> timeline = timelines.lowerEntry(start + header.size);
      if (timeline != null && timeline.getValue() == part(name, 0) && start < end()) {
        byStart.putIfAbsent(start, name);
      }
    }
    if (byStart.isEmpty()) {
      throw new UsageException(
          "None of the segments is on the newest timeline. Check the files' names.");
    }
  }

  /** Writes a position as the server does. */
  public static String position(long lsn) {
    return "%X/%X".formatted(lsn >>> 32, lsn & 0xFFFFFFFFL);
  }

  public int major() {
    return major(header.magic);
  }

  static int major(int magic) {
    return Objects.requireNonNull(MAJORS.get(magic));
  }

  /** Returns the name of the segment that holds a position, given its timeline's eight digits. */
  static String name(String timeline, long lsn, int size) {
    HexFormat hex = HexFormat.of().withUpperCase();
    return timeline
        + hex.toHexDigits((int) (lsn >>> 32))
        + hex.toHexDigits((int) ((lsn & 0xFFFFFFFFL) / size));
  }

  /** Returns the server's system identifier. */
  public long system() {
    return header.system;
  }

  /** Returns the segments' names by the position at which each starts. */
  public NavigableMap<Long, String> byStart() {
    return byStart;
  }

  @Override
  public int size() {
    return header.size;
  }

  @Override
  public long end() {
    return files.end().orElse(Long.MAX_VALUE);
  }

  /** Returns the name of the segment that holds, or would hold, a position. */
  public String name(long lsn) {
    Map.Entry<Long, String> near =
        Objects.requireNonNullElse(byStart.floorEntry(lsn), byStart.firstEntry());
    return near.getKey() == start(lsn)
        ? near.getValue()
        : name(near.getValue().substring(0, 8), lsn, header.size);
  }

  @Override
  public long segmentAfter(long lsn) {
    return Objects.requireNonNullElse(byStart.higherKey(lsn), -1L);
  }

  static boolean isMagic(int number) {
    return MAJORS.containsKey(number);
  }

  @Override
  public int magic() {
    return header.magic;
  }

  @Override
  public int read(long lsn, byte[] into, int length) {
    String name = byStart.get(start(lsn));
    return name == null ? -1 : files.read(name, lsn - start(lsn), into, length);
  }

  private Header commonHeader(List<String> names) {
    Map<Header, String> found = new LinkedHashMap<>();
    byte[] bytes = new byte[LONG_HEADER];
    for (String name : names) {
      if (files.read(name, 0, bytes, LONG_HEADER) == LONG_HEADER
          && isMagic(u16(bytes, 0))
          && Integer.bitCount(i32(bytes, 32)) == 1
          && i32(bytes, 32) >= 1 << 20
          && i32(bytes, 36) == PAGE) {
        found.putIfAbsent(new Header(u16(bytes, 0), i64(bytes, 24), i32(bytes, 32)), name);
      }
    }
    if (found.isEmpty()) {
      throw new DbwException(
          "%s is damaged at its start, or is not WAL of PostgreSQL 13 to 18 with 8 kB pages, and no other segment is readable. Copy the files again."
              .formatted(names.get(0)));
    } else if (found.size() > 1) {
      throw new UsageException(
          "The segments %s are from different servers, or damaged at their start. Leave the strays out with --exclude."
              .formatted(String.join(" and ", found.values())));
    }
    return found.keySet().iterator().next();
  }

  /** Returns the newest timeline and its ancestors, by the position at which each begins. */
  private NavigableMap<Long, Long> timelines(List<String> names, Set<String> all) {
    long newest = part(names.get(names.size() - 1), 0);
    NavigableMap<Long, Long> timelines = new TreeMap<>();
    long begin = 0;
    if (newest != part(names.get(0), 0)) {
      String history = "%08X.history".formatted(newest);
      byte[] bytes = new byte[1 << 20];
      int length = all.contains(history) ? files.read(history, 0, bytes, bytes.length) : 0;
      Matcher line = SWITCH.matcher(new String(bytes, 0, Math.max(length, 0), US_ASCII));
      while (line.find()) {
        timelines.put(begin, Long.valueOf(line.group(1)));
        begin = Long.parseLong(line.group(2), 16) << 32 | Long.parseLong(line.group(3), 16);
      }
      if (timelines.isEmpty()) {
        throw new UsageException(
            "The segments are of several timelines, and %s, which says where they part, is missing or unreadable. Add it, or keep one timeline with --exclude."
                .formatted(history));
      }
    }
    timelines.put(begin, newest);
    return timelines;
  }

  private static long part(String name, int index) {
    return Long.parseLong(name, 8 * index, 8 * index + 8, 16);
  }
}
