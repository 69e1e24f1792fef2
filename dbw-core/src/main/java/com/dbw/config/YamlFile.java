package com.dbw.config;

import com.dbw.UsageException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/**
 * Reads a YAML file into nodes whose values are all text, as typed. The parser's exceptions are
 * never passed on, since they quote the file, and with it perhaps a password.
 */
final class YamlFile {
  private static final int DEEPEST = 20;
  private static final String QUOTE_ADVICE =
      "Put a value in 'single quotes' if it starts with a symbol or holds ': ' or ' #'.";

  private YamlFile() {}

  static Node parse(Path file, String text) {
    LoadSettings settings = LoadSettings.builder().setSchema(new FailsafeSchema()).build();
    try {
      checkShape(file, new Parse(settings).parseString(text));
      return new Compose(settings)
          .composeString(text)
          .orElseThrow(
              () -> new UsageException(file + ": the file is empty. Add a 'database:' section."));
    } catch (MarkedYamlEngineException e) {
      throw syntaxError(file, text, e);
    } catch (YamlEngineException e) {
      throw new UsageException(
          "%s: this is not a YAML text file (%s). Save it as plain UTF-8."
              .formatted(file, e.getMessage()));
    }
  }

  static String origin(Path file, Optional<Mark> mark) {
    return file + mark.map(at -> ":" + (at.getLine() + 1)).orElse("");
  }

  /** Adds the likely cause to an error: YAML takes a no-break space for a letter. */
  static UsageException withNoBreakSpace(UsageException error, String text) {
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).contains("\u00a0")) {
        return new UsageException(
            "%s Line %d holds a no-break space. Replace it with a plain one."
                .formatted(error.getMessage(), i + 1));
      }
    }
    return error;
  }

  private static void checkShape(Path file, Iterable<Event> events) {
    int depth = 0;
    for (Event event : events) {
      depth += event instanceof CollectionStartEvent ? 1 : 0;
      depth -= event instanceof CollectionEndEvent ? 1 : 0;
      if (depth > DEEPEST) {
        throw new UsageException(
            "%s: nested more than %d levels deep. A config needs three."
                .formatted(origin(file, event.getStartMark()), DEEPEST));
      }
      // `password: !abc` and `password: &abc` would otherwise be read as no password.
      if (event instanceof ScalarEvent scalar
          && scalar.getValue().isEmpty()
          && (scalar.getTag().isPresent() || scalar.getAnchor().isPresent())) {
        throw new UsageException(
            "%s: YAML gives a leading ! or & a meaning of its own. %s"
                .formatted(origin(file, event.getStartMark()), QUOTE_ADVICE));
      }
    }
  }

  private static UsageException syntaxError(Path file, String text, MarkedYamlEngineException e) {
    int lineNumber = e.getProblemMark().map(Mark::getLine).orElse(0);
    String line = text.lines().skip(lineNumber).findFirst().orElse("");
    String problem;
    if (line.matches(" *\t.*")) {
      problem = "a tab indents this line. YAML needs spaces.";
    } else if (text.lines().limit(lineNumber + 1L).anyMatch(each -> each.contains("\u00a0"))) {
      problem = "this line or one above it holds a no-break space. Replace it with a plain one.";
    } else {
      boolean secret = line.toLowerCase(Locale.ROOT).matches(".*(password|connectionstring).*");
      problem =
          "not valid YAML%s. Check the indentation, and the space after each colon. %s"
              .formatted(secret ? "" : " (" + e.getProblem() + ")", QUOTE_ADVICE);
    }
    return new UsageException(origin(file, e.getProblemMark()) + ": " + problem);
  }
}
