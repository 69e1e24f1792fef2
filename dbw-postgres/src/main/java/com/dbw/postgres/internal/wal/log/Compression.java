package com.dbw.postgres.internal.wal.log;

import static com.dbw.postgres.internal.wal.log.Bytes.u8;

import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.zstd.ZstdDecompressor;

/** The ways in which the server compresses values and page images. */
public enum Compression {
  PGLZ,
  LZ4,
  ZSTD;

  /** Neither pglz nor lz4 does better, so that a wrong size cannot claim all memory. */
  private static final int BEST_RATIO = 256;

  /** Returns exactly as many bytes as expected, or throws {@link UndecodableException}. */
  public byte[] expand(byte[] in, int at, int length, int expected) {
    UndecodableException.unless(
        expected >= 0 && expected <= Math.max(WalSegments.PAGE, (long) length * BEST_RATIO));
    byte[] out = new byte[expected];
    try {
      int made =
          this == PGLZ
              ? pglz(in, at, at + length, out)
              : library().decompress(in, at, length, out, 0, expected);
      UndecodableException.unless(made == expected);
      return out;
    } catch (RuntimeException e) { // the library has several kinds for bad input
      throw new UndecodableException();
    }
  }

  private Decompressor library() {
    return this == LZ4 ? new Lz4Decompressor() : new ZstdDecompressor();
  }

  private static int pglz(byte[] in, int from, int end, byte[] out) {
    int at = from;
    int made = 0;
    while (at < end && made < out.length) {
      int control = u8(in, at++);
      for (int item = 0; item < 8 && at < end && made < out.length; item++, control >>= 1) {
        if ((control & 1) == 0) {
          out[made++] = in[at++];
          continue;
        }
        int length = (in[at] & 0x0F) + 3;
        int distance = (in[at] & 0xF0) << 4 | u8(in, at + 1);
        at += 2;
        if (length == 18) {
          length += u8(in, at++);
        }
        UndecodableException.unless(distance > 0);
        // Byte by byte, since a match may run into its own output.
        for (int stop = made + length; made < stop; made++) {
          out[made] = out[made - distance];
        }
      }
    }
    return at == end ? made : -1;
  }
}
