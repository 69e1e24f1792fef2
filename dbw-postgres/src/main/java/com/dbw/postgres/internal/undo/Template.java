package com.dbw.postgres.internal.undo;

import com.dbw.spi.Resources;
import java.util.Map;
import java.util.Objects;

/** An SQL file of this package, with holes such as <code>${name}</code>. */
final class Template {
  /** Text and names of holes, in turn. */
  private final String[] parts;

  Template(String file) {
    this.parts =
        Resources.text(Template.class, file).split("\\$\\{(?=\\w+})|(?<=\\$\\{\\w{1,20})}", -1);
  }

  /** Fills all holes at once, so that what looks like a hole in a value stays as it is. */
  String fill(Map<String, String> values) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < parts.length; i++) {
      text.append(i % 2 == 0 ? parts[i] : Objects.requireNonNull(values.get(parts[i]), parts[i]));
    }
    return text.toString();
  }
}
