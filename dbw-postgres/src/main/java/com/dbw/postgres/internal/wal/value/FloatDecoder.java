package com.dbw.postgres.internal.wal.value;

import static com.dbw.postgres.internal.wal.log.Bytes.i32;
import static com.dbw.postgres.internal.wal.log.Bytes.i64;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;

/** Floating-point numbers, in the fewest digits that read back as the same number. */
final class FloatDecoder {
  private static final BigDecimal HALF = new BigDecimal("0.5");

  private FloatDecoder() {}

  static String real(byte[] bytes, int at) {
    float value = Float.intBitsToFloat(i32(bytes, at));
    float size = Math.abs(value);
    if (!Float.isFinite(value) || value == 0) {
      return plain(Float.toString(value));
    } else if (size >= 1e-3f && size < 1e6f) {
      return plain(NumberOutput.toString(value, true));
    }
    return format(
        value < 0,
        size >= Float.MIN_NORMAL && size < 0x1p24f
            ? new BigDecimal(NumberOutput.toString(size, true))
            : shortest(size, Math.ulp(Math.nextDown(size)), Math.ulp(size)),
        6);
  }

  static String doublePrecision(byte[] bytes, int at) {
    double value = Double.longBitsToDouble(i64(bytes, at));
    double size = Math.abs(value);
    if (!Double.isFinite(value) || value == 0) {
      return plain(Double.toString(value));
    } else if (size >= 1e-3 && size < 1e7) {
      return plain(NumberOutput.toString(value, true));
    }
    return format(
        value < 0,
        size >= Double.MIN_NORMAL && size < 0x1p53
            ? new BigDecimal(NumberOutput.toString(size, true))
            : shortest(size, Math.ulp(Math.nextDown(size)), Math.ulp(size)),
        15);
  }

  /** Without an exponent, the only difference is that Java writes 1.0 for 1. */
  private static String plain(String java) {
    return java.endsWith(".0") ? java.substring(0, java.length() - 2) : java;
  }

  /**
   * For the very large and the very small, where Java's rules differ: the server never writes a
   * number that lies just between two floats, such as 1e23, and is content with one digit.
   */
  private static BigDecimal shortest(double value, double stepDown, double stepUp) {
    BigDecimal exact = new BigDecimal(value);
    BigDecimal low = exact.subtract(new BigDecimal(stepDown).multiply(HALF));
    BigDecimal high = exact.add(new BigDecimal(stepUp).multiply(HALF));
    for (int digits = 1; ; digits++) {
      for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
        BigDecimal rounded = exact.round(new MathContext(digits, mode));
        if (rounded.compareTo(low) > 0 && rounded.compareTo(high) < 0) {
          return rounded;
        }
      }
    }
  }

  private static String format(boolean isNegative, BigDecimal size, int firstExponent) {
    BigDecimal number = (isNegative ? size.negate() : size).stripTrailingZeros();
    int exponent = number.precision() - number.scale() - 1;
    if (exponent >= -4 && exponent < firstExponent) {
      return number.toPlainString();
    }
    return number.scaleByPowerOfTen(-exponent).toPlainString()
        + (exponent < 0 ? "e-" : "e+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }
}
