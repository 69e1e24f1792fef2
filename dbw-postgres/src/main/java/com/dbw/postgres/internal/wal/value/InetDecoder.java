package com.dbw.postgres.internal.wal.value;

import static com.dbw.postgres.internal.wal.log.Bytes.u8;

import java.util.ArrayList;
import java.util.List;

/** The types inet and cidr: a family, a prefix length, and the address. */
final class InetDecoder {
  private static final int IPV4 = 2;
  private static final int WORDS = 8;

  private InetDecoder() {}

  static String text(byte[] bytes, int at, boolean isNetwork) {
    boolean isIpv4 = bytes[at] == IPV4;
    int bits = u8(bytes, at + 1);
    String address = isIpv4 ? ipv4(bytes, at + 2) : ipv6(bytes, at + 2);
    return isNetwork || bits != (isIpv4 ? 32 : 128) ? address + "/" + bits : address;
  }

  private static String ipv4(byte[] bytes, int at) {
    return u8(bytes, at)
        + "."
        + u8(bytes, at + 1)
        + "."
        + u8(bytes, at + 2)
        + "."
        + u8(bytes, at + 3);
  }

  /** The first of the longest runs of two or more zeros is left out. */
  private static String ipv6(byte[] bytes, int at) {
    List<String> words = new ArrayList<>();
    int longest = 0;
    int end = 0;
    for (int i = 0, run = 0; i < WORDS; i++) {
      int word = u8(bytes, at + 2 * i) << 8 | u8(bytes, at + 2 * i + 1);
      words.add(Integer.toHexString(word));
      run = word == 0 ? run + 1 : 0;
      if (run > longest) {
        longest = run;
        end = i + 1;
      }
    }
    if (longest < 2) {
      return String.join(":", words);
    } else if (end == longest && (end == 6 || (end == 5 && words.get(5).equals("ffff")))) {
      return (end == 6 ? "::" : "::ffff:") + ipv4(bytes, at + 12);
    }
    return String.join(":", words.subList(0, end - longest))
        + "::"
        + String.join(":", words.subList(end, WORDS));
  }
}
