package com.dbw.copy;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;

/** How this package uses Jackson. */
final class Json {
  private static final int DEEPEST = 10_000;

  /** Payloads are skipped over and never converted, so only their depth costs memory. */
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(DEEPEST)
                  .maxNumberLength(LineReader.LONGEST)
                  .maxNameLength(LineReader.LONGEST)
                  .maxStringLength(LineReader.LONGEST)
                  .build())
          .build();

  private Json() {}

  static String quote(String text) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
  }

  /** Returns the parser's complaint, without its advice to programmers. */
  static String complaint(JsonProcessingException error) {
    return String.valueOf(error.getOriginalMessage())
        .replaceFirst(", from `[^`]*`", "")
        .replaceFirst("(?s)( \\((start marker|for \\w+ starting|not recognized)|: enable `).*", "");
  }
}
