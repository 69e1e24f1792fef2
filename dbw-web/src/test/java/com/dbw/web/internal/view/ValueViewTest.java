package com.dbw.web.internal.view;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.Value;
import com.dbw.web.internal.view.Excerpt.Span;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueViewTest {
  private static ValueView.Pair compare(String a, String b, int width, Detail detail) {
    return ValueView.compare(new Value.Text(a), new Value.Text(b), Column.Kind.TEXT, width, detail);
  }

  private static String text(ValueView value, Predicate<Span> test) {
    return value.spans().stream().filter(test).map(Span::text).collect(joining());
  }

  private static String marked(ValueView value) {
    return value.spans().stream()
        .map(span -> span.changed() ? "[" + span.text() + "]" : span.text())
        .collect(joining())
        .replace("][", "");
  }

  @ParameterizedTest
  @CsvSource({
    "pay in 30 days, pay in 3 days, pay in [30] days, pay in [3] days",
    "a b c d e, x b c y z, [a] b c [d e], [x] b c [y z]",
    "山田太郎, 山田花郎, 山田[太]郎, 山田[花]郎",
    "😀!, 😁!, [😀]!, [😁]!",
    "'ab', 'ab ', ab, ab[␣]",
    "pay, pa\u202ey, [pay], [pa\\u202ey]",
    "Jos\u00e9, Jose\u0301, [Jos\\u00e9], [Jose\\u0301]"
  })
  void marksTheWordsThatDiffer(String a, String b, String old, String now) {
    ValueView.Pair pair = compare(a, b, 100, Detail.EXCERPT);

    assertThat(List.of(marked(pair.before()), marked(pair.after()))).containsExactly(old, now);
  }

  @Test
  void anExcerptIsShortAndAFoldedValueIsWhole() {
    String[] words = {"a", "b c", "😀", "word, ", "x".repeat(70), "-"};
    Random random = new Random(19);
    for (int i = 0; i < 2000; i++) {
      StringBuilder a = new StringBuilder("<");
      StringBuilder b = new StringBuilder("<");
      for (int n = random.nextInt(120); n > 0; n--) {
        String word = words[random.nextInt(words.length)];
        a.append(word);
        b.append(random.nextInt(12) > 0 ? word : words[random.nextInt(words.length)]);
      }
      String old = a + ">";
      String now = b + ">";

      ValueView.Pair folded = compare(old, now, 48, Detail.FOLDED);
      ValueView excerpt = compare(old, now, 48, Detail.EXCERPT).after();
      assertThat(text(folded.before(), span -> !span.ellipsis())).isEqualTo(old);
      assertThat(text(folded.after(), span -> !span.ellipsis())).isEqualTo(now);
      assertThat(text(excerpt, span -> true))
          .hasSizeLessThan(250)
          .isEqualTo(text(folded.after(), span -> !span.folded()));
      assertThat(excerpt.cut()).isEqualTo(!text(excerpt, span -> true).equals(now));
    }
  }

  @Test
  void findsChangesFarApartAndGivesUpOnTooMany() {
    String middle = "same words ".repeat(10_000);
    ValueView apart =
        compare("a " + middle + "a", "b " + middle + "b", 100, Detail.EXCERPT).after();
    ValueView unlike =
        compare("a ".repeat(50_000), "b ".repeat(50_000), 100, Detail.EXCERPT).after();

    assertThat(text(apart, Span::changed)).isEqualTo("bb");
    assertThat(text(unlike, Span::changed)).startsWith("b b b");
  }

  @Test
  void aTreeShowsItsChangeHoweverMuchComesBefore() {
    String start = "{\"list\": [" + "1, ".repeat(5000) + "1], \"last\": ";
    JsonTree tree =
        JsonTree.of(new Value.Text(start + "1}"), new Value.Text(start + "2}"), Detail.EXCERPT);

    assertThat(tree.isCut()).isTrue();
    assertThat(tree.root().children())
        .extracting(JsonTree.Node::state)
        .containsExactly("same", "changed");
    assertThat(tree.root().children().get(0).children()).hasSizeLessThan(100);
  }

  @Test
  void documentsThatDifferOnlyInSpellingAreComparedAsText() {
    assertThat(
            JsonTree.of(new Value.Text("{\"a\":1}"), new Value.Text("{\"a\": 1}"), Detail.EXCERPT))
        .isNull();
  }
}
