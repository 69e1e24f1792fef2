package com.dbw.internal.spill;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PagedBufferTest {
  @Test
  void keepsWhatWasPutAnywhereAndIsZeroElsewhere() {
    Random random = new Random(1);
    Map<Long, Long> expected = new HashMap<>();
    try (PagedBuffer buffer = new PagedBuffer()) {
      for (int i = 0; i < 10_000; i++) {
        long index = random.nextInt(3000) * 700L;
        assertThat(buffer.getLong(index)).isEqualTo(expected.getOrDefault(index, 0L));
        if (random.nextBoolean()) {
          expected.put(index, random.nextLong());
          buffer.putLong(index, expected.get(index));
        }
      }
    }
  }
}
