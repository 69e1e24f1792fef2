package com.dbw.postgres.internal.wal.value;

import static com.dbw.postgres.internal.wal.log.Bytes.align;
import static com.dbw.postgres.internal.wal.log.Bytes.i16;
import static com.dbw.postgres.internal.wal.log.Bytes.i32;
import static com.dbw.postgres.internal.wal.log.Bytes.i64;
import static com.dbw.postgres.internal.wal.log.Bytes.u16;
import static com.dbw.postgres.internal.wal.log.Bytes.u32;

import com.dbw.postgres.internal.wal.log.UndecodableException;
import com.dbw.postgres.internal.wal.log.WalSegments;
import java.nio.charset.Charset;
import java.util.HexFormat;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.stream.IntStream;

/** The types that hold no others, by the name of the server's output function. */
public final class ScalarDecoders {
  private static final HexFormat HEX = HexFormat.of();
  private static final Map<String, String> CHARSETS =
      Map.of(
          "UTF8", "UTF-8",
          "SQL_ASCII", "UTF-8",
          "LATIN1", "ISO-8859-1",
          "LATIN2", "ISO-8859-2",
          "LATIN9", "ISO-8859-15",
          "WIN1250", "windows-1250",
          "WIN1251", "windows-1251",
          "WIN1252", "windows-1252",
          "KOI8R", "KOI8-R");

  private final Charset charset;
  private final boolean isUnicode;
  private final int major;

  /** Of an encoding that Java might map differently from the server, only ASCII is read. */
  public ScalarDecoders(String encoding, int major) {
    this.charset = Charset.forName(CHARSETS.getOrDefault(encoding, "US-ASCII"));
    this.isUnicode = encoding.equals("UTF8");
    this.major = major;
  }

  public ValueDecoder decoder(String output) {
    return switch (output) {
      case "boolout" -> (bytes, at, length) -> bytes[at] != 0 ? "t" : "f";
      case "int2out" -> (bytes, at, length) -> Integer.toString(i16(bytes, at));
      case "int4out" -> (bytes, at, length) -> Integer.toString(i32(bytes, at));
      case "int8out" -> (bytes, at, length) -> Long.toString(i64(bytes, at));
      case "oidout", "xidout" -> (bytes, at, length) -> Long.toString(u32(bytes, at));
      case "xid8out" -> (bytes, at, length) -> Long.toUnsignedString(i64(bytes, at));
      case "float4out" -> (bytes, at, length) -> FloatDecoder.real(bytes, at);
      case "float8out" -> (bytes, at, length) -> FloatDecoder.doublePrecision(bytes, at);
      case "numeric_out" -> NumericDecoder::numeric;
      case "cash_out" -> (bytes, at, length) -> NumericDecoder.money(i64(bytes, at));
      case "textout", "varcharout", "bpcharout", "json_out" -> this::text;
      case "nameout" -> this::name;
      case "charout" -> ScalarDecoders::character;
      case "xml_out" -> this::xml;
      case "byteaout" -> (bytes, at, length) -> "\\x" + HEX.formatHex(bytes, at, at + length);
      case "bit_out", "varbit_out" -> ScalarDecoders::bits;
      case "uuid_out" -> ScalarDecoders::uuid;
      case "jsonb_out" -> (bytes, at, length) -> JsonbDecoder.text(bytes, at, length, this::text);
      case "date_out" -> (bytes, at, length) -> DateTimeDecoder.date(i32(bytes, at));
      case "time_out" -> (bytes, at, length) -> DateTimeDecoder.time(i64(bytes, at));
      case "timetz_out" ->
          (bytes, at, length) ->
              DateTimeDecoder.time(i64(bytes, at)) + DateTimeDecoder.zone(i32(bytes, at + 8));
      case "timestamp_out" -> (bytes, at, length) -> DateTimeDecoder.timestamp(i64(bytes, at), "");
      case "timestamptz_out" ->
          (bytes, at, length) -> DateTimeDecoder.timestamp(i64(bytes, at), "+00");
      case "interval_out" ->
          (bytes, at, length) ->
              DateTimeDecoder.interval(
                  i32(bytes, at + 12), i32(bytes, at + 8), i64(bytes, at), major);
      case "inet_out" -> (bytes, at, length) -> InetDecoder.text(bytes, at, false);
      case "cidr_out" -> (bytes, at, length) -> InetDecoder.text(bytes, at, true);
      case "macaddr_out", "macaddr8_out" ->
          (bytes, at, length) -> HEX.withDelimiter(":").formatHex(bytes, at, at + length);
      case "pg_lsn_out" -> (bytes, at, length) -> WalSegments.position(i64(bytes, at));
      case "point_out" -> geometric("(%s,%s)");
      case "lseg_out" -> geometric("[(%s,%s),(%s,%s)]");
      case "box_out" -> geometric("(%s,%s),(%s,%s)");
      case "line_out" -> geometric("{%s,%s,%s}");
      case "circle_out" -> geometric("<(%s,%s),%s>");
      case "int2vectorout" -> ScalarDecoders::int2Vector;
      case "tsvectorout" -> this::tsvector;
      default -> ValueDecoder.NONE;
    };
  }

  private String text(byte[] bytes, int at, int length) {
    String text = new String(bytes, at, length, charset);
    UndecodableException.unless(isUnicode || text.indexOf(0xFFFD) < 0);
    return text;
  }

  private String name(byte[] bytes, int at, int length) {
    int used = 0;
    while (used < length && bytes[at + used] != 0) {
      used++;
    }
    return text(bytes, at, used);
  }

  /** The server rewrites a declaration, and drops a leading line break. */
  private String xml(byte[] bytes, int at, int length) {
    String text = text(bytes, at, length);
    UndecodableException.unless(!text.startsWith("<?xml") && !text.startsWith("\n"));
    return text;
  }

  private static String character(byte[] bytes, int at, int length) {
    UndecodableException.unless(bytes[at] >= 0);
    return bytes[at] == 0 ? "" : Character.toString(bytes[at]);
  }

  private static String bits(byte[] bytes, int at, int length) {
    StringBuilder text = new StringBuilder();
    for (int i = 0, count = i32(bytes, at); i < count; i++) {
      text.append(bytes[at + 4 + (i >> 3)] >> (7 - (i & 7)) & 1);
    }
    return text.toString();
  }

  private static String uuid(byte[] bytes, int at, int length) {
    return new UUID(Long.reverseBytes(i64(bytes, at)), Long.reverseBytes(i64(bytes, at + 8)))
        .toString();
  }

  private static ValueDecoder geometric(String form) {
    return (bytes, at, length) ->
        form.formatted(
            IntStream.range(0, length / 8)
                .mapToObj(i -> FloatDecoder.doublePrecision(bytes, at + 8 * i))
                .toArray());
  }

  private static String int2Vector(byte[] bytes, int at, int length) {
    StringJoiner text = new StringJoiner(" ");
    for (int offset = 20; offset < length; offset += 2) {
      text.add(Integer.toString(i16(bytes, at + offset)));
    }
    return text.toString();
  }

  private String tsvector(byte[] bytes, int at, int length) {
    int count = i32(bytes, at);
    int words = at + 4 + 4 * count;
    StringBuilder text = new StringBuilder();
    for (int i = 0, used = 0; i < count; i++) {
      int entry = i32(bytes, at + 4 + 4 * i);
      int size = entry >> 1 & 0x7FF;
      UndecodableException.unless(entry >>> 12 >= used);
      used = (entry >>> 12) + size;
      String word = text(bytes, words + (entry >>> 12), size);
      text.append(i == 0 ? "'" : " '")
          .append(word.replace("\\", "\\\\").replace("'", "''"))
          .append('\'');
      if ((entry & 1) != 0) {
        int places = words + align(used, 2);
        for (int n = 1; n <= u16(bytes, places); n++) {
          int place = u16(bytes, places + 2 * n);
          text.append(n == 1 ? ':' : ',').append(place & 0x3FFF);
          text.append(place >> 14 == 0 ? "" : "DCBA".charAt(place >> 14));
          used += 2;
        }
      }
    }
    return text.toString();
  }
}
