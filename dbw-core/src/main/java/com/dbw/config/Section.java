package com.dbw.config;

import com.dbw.UsageException;
import com.dbw.internal.text.Names;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** A mapping in a config file. It checks keys and values, and its errors name file and line. */
final class Section {
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");
  private static final Pattern OUTER_SPACE = Pattern.compile("^[\\h\\v]+|[\\h\\v]+$");

  private final Path file;
  private final Map<String, String> environment;
  private final @Nullable Node node;
  private final Map<String, Node> values = new HashMap<>();

  /** A null or empty node is a section that was left out. */
  Section(
      Path file,
      Map<String, String> environment,
      String name,
      @Nullable Node node,
      List<String> keys) {
    this.file = file;
    this.environment = environment;
    this.node = node;
    if (node instanceof MappingNode mapping) {
      mapping.getValue().forEach(tuple -> add(tuple, name, keys));
    } else if (node != null && !isEmpty(node)) {
      throw error(
          node,
          "%s must be lines of 'key: value', with a space after the colon. Its keys are %s."
              .formatted(name, String.join(", ", keys)));
    }
  }

  private void add(NodeTuple tuple, String name, List<String> keys) {
    Node keyNode = tuple.getKeyNode();
    String typed = keyNode instanceof ScalarNode scalar ? trim(scalar.getValue()) : "";
    List<String> found = Names.matching(typed, keys);
    if (found.isEmpty()) {
      // With the space missing after a colon, the value is part of the key, and may be secret.
      String shown = typed.replaceFirst("(?s)[:= ].*", "...");
      throw error(
          keyNode,
          "unknown key '%s' in %s.%s".formatted(shown, name, ConfigFile.adviceFor(shown, keys)));
    }
    if (values.put(found.get(0), tuple.getValueNode()) != null) {
      throw error(keyNode, "'%s' is given twice. Remove one.".formatted(found.get(0)));
    }
  }

  boolean has(String key) {
    Node value = values.get(key);
    return value != null && !isEmpty(value);
  }

  Section section(String key, List<String> keys) {
    return new Section(file, environment, "'" + key + "'", values.get(key), keys);
  }

  /** Returns a value exactly as typed, or null if it is left out or empty. */
  @Nullable String verbatim(String key) {
    Node value = values.get(key);
    return value == null || isEmpty(value) ? null : scalar(key, value);
  }

  /** Returns a value without the spaces around it, or null if it is left out or empty. */
  @Nullable String text(String key) {
    String text = verbatim(key);
    return text == null || trim(text).isEmpty() ? null : trim(text);
  }

  @Nullable Long number(String key, long least, long most) {
    String text = text(key);
    if (text == null) {
      return null;
    }
    long number = text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
    if (number < least || number > most) {
      String range = most == Long.MAX_VALUE ? least + " or more" : "from " + least + " to " + most;
      throw error(
          key,
          "'%s' must be a whole number, %s, in digits only, not '%s'.".formatted(key, range, text));
    }
    return number;
  }

  /** Returns the bytes of a size such as {@code 500 MB}. The units count in steps of 1,024. */
  @Nullable Long size(String key) {
    String text = text(key);
    if (text == null) {
      return null;
    }
    Matcher size = Pattern.compile("(?i)([1-9]\\d{0,5})\\h*([MGT])i?B").matcher(text);
    if (!size.matches()) {
      throw error(
          key,
          "'%s' must be a whole number of MB, GB or TB, such as 500 MB, not '%s'."
              .formatted(key, text));
    }
    int steps = 2 + "MGT".indexOf(size.group(2).toUpperCase(Locale.ROOT));
    return Long.parseLong(size.group(1)) << (10 * steps);
  }

  boolean flag(String key) {
    return List.of("true", "yes", "on")
        .contains(choice(key, "false", "true", "yes", "no", "on", "off"));
  }

  /** Returns one of the choices, in lower case. The first is the default. */
  String choice(String key, String... choices) {
    String text = text(key);
    String choice = text == null ? choices[0] : text.toLowerCase(Locale.ROOT);
    if (!List.of(choices).contains(choice)) {
      throw error(
          key, "'%s' must be %s or %s, not '%s'.".formatted(key, choices[0], choices[1], text));
    }
    return choice;
  }

  /** Reads a list, giving each item's text and origin to a function. */
  <T> List<T> list(String key, BiFunction<String, String, T> reader) {
    List<T> items = new ArrayList<>();
    Node value = values.get(key);
    if (value instanceof SequenceNode sequence) {
      for (Node item : sequence.getValue()) {
        if (!isEmpty(item)) {
          items.add(reader.apply(trim(scalar(key, item)), origin(item)));
        }
      }
    } else if (has(key)) {
      throw error(key, "'%s' must be a list: write [a, b], or one '- a' per line.".formatted(key));
    }
    return items;
  }

  /** Reads a list whose items are sections. */
  List<Section> sections(String key, List<String> keys) {
    if (values.get(key) instanceof SequenceNode sequence) {
      return sequence.getValue().stream()
          .filter(item -> !isEmpty(item))
          .map(item -> new Section(file, environment, "an item of '" + key + "'", item, keys))
          .toList();
    } else if (has(key)) {
      throw error(
          key, "'%s' must be a list: start each item with '- %s:'.".formatted(key, keys.get(0)));
    }
    return List.of();
  }

  boolean isList(String key) {
    return values.get(key) instanceof SequenceNode;
  }

  /** Makes an error at a key's line, or at the section's if the key is not there. */
  UsageException error(String key, String message) {
    return error(values.getOrDefault(key, node), message);
  }

  private UsageException error(@Nullable Node at, String message) {
    return new UsageException((at == null ? file : origin(at)) + ": " + message);
  }

  private String scalar(String key, Node value) {
    if (!(value instanceof ScalarNode scalar)) {
      throw error(
          value,
          "'%s' needs plain text here. Put a value in 'single quotes' if it holds [, { or ': '."
              .formatted(key));
    }
    Matcher variable = VARIABLE.matcher(trim(scalar.getValue()));
    if (!variable.matches()) {
      return scalar.getValue();
    }
    String text = environment.get(variable.group(1));
    if (text == null) {
      throw error(
          value,
          "the environment variable %s is not set. Set it, or write the value here."
              .formatted(variable.group(1)));
    }
    return text;
  }

  private String origin(Node at) {
    return YamlFile.origin(file, at.getStartMark());
  }

  private static boolean isEmpty(Node node) {
    return node instanceof ScalarNode scalar && scalar.getValue().isEmpty();
  }

  private static String trim(String text) {
    return OUTER_SPACE.matcher(text).replaceAll("");
  }
}
