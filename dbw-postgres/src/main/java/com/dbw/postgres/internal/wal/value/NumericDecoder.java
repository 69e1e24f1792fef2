package com.dbw.postgres.internal.wal.value;

import static com.dbw.postgres.internal.wal.log.Bytes.i16;
import static com.dbw.postgres.internal.wal.log.Bytes.u16;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.dbw.postgres.internal.wal.log.UndecodableException;
import java.math.BigDecimal;
import java.util.Locale;

/** Exact numbers. A numeric is a sign, a weight, a scale, and digits to the base 10,000. */
final class NumericDecoder {
  private NumericDecoder() {}

  static String numeric(byte[] bytes, int at, int length) {
    int header = u16(bytes, at);
    if (header >= 0xC000) {
      return header == 0xC000 ? "NaN" : header == 0xD000 ? "Infinity" : "-Infinity";
    }
    boolean isShort = header >= 0x8000;
    boolean isNegative = (header & (isShort ? 0x2000 : 0x4000)) != 0;
    int scale = isShort ? header >> 7 & 0x3F : header & 0x3FFF;
    int weight = isShort ? header << 25 >> 25 : i16(bytes, at + 2);
    int digits = at + (isShort ? 2 : 4);
    int count = (at + length - digits) / 2;

    int point = 1 + 4 * Math.max(weight + 1, 1);
    byte[] text = new byte[point + 1 + scale + 3];
    for (int i = Math.min(weight, 0), to = 1; to < point || to <= point + scale; i++, to += 4) {
      to += to == point ? 1 : 0;
      if (to > point + scale) {
        break;
      }
      int digit = i >= 0 && i < count ? u16(bytes, digits + 2 * i) : 0;
      UndecodableException.unless(digit < 10_000);
      for (int place = 3; place >= 0; place--, digit /= 10) {
        text[to + place] = (byte) ('0' + digit % 10);
      }
    }
    text[point] = '.';
    int first = 1;
    while (first < point - 1 && text[first] == '0') {
      first++;
    }
    if (isNegative) {
      text[--first] = '-';
    }
    return new String(text, first, point - first + (scale == 0 ? 0 : 1 + scale), ISO_8859_1);
  }

  /** As with {@code lc_monetary = 'C'}. */
  static String money(long cents) {
    return String.format(
        Locale.ROOT, "%s$%,.2f", cents < 0 ? "-" : "", BigDecimal.valueOf(cents, 2).abs());
  }
}
