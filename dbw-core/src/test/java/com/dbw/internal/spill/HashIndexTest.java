package com.dbw.internal.spill;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HashIndexTest {
  @Test
  void removesFromTheMiddleOfABucketAndKeepsLargeNumbers() {
    long large = (1L << 47) + (1L << 31) + 5;
    try (HashIndex index = new HashIndex(1)) {
      index.add(-1, 0);
      index.add(2, 7);
      index.add(-1, large);

      assertThat(index.remove(2, number -> true)).isEqualTo(7);
      assertThat(index.get(2)).isEqualTo(HashIndex.NONE);
      assertThat(index.remove(-1, number -> true)).isEqualTo(large);
      assertThat(index.get(-1)).isZero();
    }
  }
}
