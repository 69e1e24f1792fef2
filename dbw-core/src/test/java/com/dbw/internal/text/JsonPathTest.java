package com.dbw.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class JsonPathTest {
  private static final String DOCUMENT =
      """
      { "a" : [ 1.50, {"b c": "x,]}\\"", "\\u0064": null}, [] ], "twice": 1, "twice": {"z":true} }
      """;

  @Test
  void findsValuesAsTheyAreSpelled() {
    assertThat(find(".a[0]", DOCUMENT)).isEqualTo("1.50");
    assertThat(find(".a[1][\"b c\"]", DOCUMENT)).isEqualTo("\"x,]}\\\"\"");
    assertThat(find(".a[1].d", DOCUMENT)).isEqualTo("null");
    assertThat(find(".twice.z", DOCUMENT)).isEqualTo("true");
    for (String absent : new String[] {".a[3]", ".a[2][0]", ".a.b", "[0]", ".a[0].x"}) {
      assertThat(find(absent, DOCUMENT)).as(absent).isEqualTo("absent");
    }
    assertThat(JsonPath.parse(".a[")).isEmpty();
  }

  /** A path may be tried on a text column. */
  @Test
  void endsOnAnyText() {
    Random random = new Random(1);
    for (int i = 0; i < 5000; i++) {
      StringBuilder text =
          new StringBuilder(DOCUMENT.substring(0, random.nextInt(DOCUMENT.length()) + 1));
      text.setCharAt(random.nextInt(text.length()), "{}[]\",:\\ u".charAt(random.nextInt(10)));
      String found = JsonPath.parse(".a[1].d").orElseThrow().find(text.toString());

      assertThat(found == null || text.indexOf(found) >= 0).as("%s", text).isTrue();
    }
  }

  private static String find(String path, String document) {
    String found = JsonPath.parse(path).orElseThrow().find(document);
    return found == null ? "absent" : found;
  }
}
