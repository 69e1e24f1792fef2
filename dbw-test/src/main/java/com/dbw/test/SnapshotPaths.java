package com.dbw.test;

import com.dbw.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** Finds the file of a test's snapshot: {@code Class.Nested.method.snapshot}, beside the source. */
final class SnapshotPaths {
  private static final Pattern INVOCATION = Pattern.compile("\\[([\\w-]+):#(\\d+)]");
  private static final Pattern UNSAFE = Pattern.compile("[^\\p{L}\\p{N}_ -]");
  private static final List<String> LANGUAGES = List.of(".java", ".kt", ".groovy", ".scala");

  private SnapshotPaths() {}

  /** Takes a name in place of the number of a parameterized or dynamic test. */
  static Path of(ExtensionContext test, @Nullable String name) {
    List<Class<?>> classes = new ArrayList<>();
    String method = "";
    boolean isRepeated = false;
    for (ExtensionContext at = test; at != null; at = at.getParent().orElse(null)) {
      at.getTestClass()
          .filter(type -> !classes.contains(type))
          .ifPresent(type -> classes.add(0, type));
      if (at.getTestMethod().isPresent()) {
        method = at.getRequiredTestMethod().getName();
        isRepeated = AnnotationSupport.isAnnotated(at.getRequiredTestMethod(), RepeatedTest.class);
      }
    }
    // A static nested class is no child of its outer class's context.
    while (classes.get(0).getEnclosingClass() != null) {
      classes.add(0, classes.get(0).getEnclosingClass());
    }
    List<String> parts = new ArrayList<>(classes.stream().map(Class::getSimpleName).toList());
    parts.add(method);
    if (name != null) {
      parts.add(name);
    } else {
      boolean sharesFile = isRepeated;
      INVOCATION
          .matcher(test.getUniqueId())
          .results()
          .filter(each -> !(sharesFile && each.group(1).equals("test-template-invocation")))
          .forEach(each -> parts.add(each.group(2)));
    }
    parts.replaceAll(SnapshotPaths::safe);
    return folderOf(classes.get(0)).resolve(String.join(".", parts) + ".snapshot");
  }

  /** Escapes, since dropping a character would give two names one file. */
  private static String safe(String part) {
    return UNSAFE.matcher(part).replaceAll(sign -> "%%%02X".formatted(sign.group().codePointAt(0)));
  }

  /** Maven, Gradle and IDEs run tests in the module's folder, with sources in src/SET/LANGUAGE. */
  private static Path folderOf(Class<?> type) {
    Path sources = Path.of("src").toAbsolutePath();
    String file = type.getName().replace('.', '/');
    try (Stream<Path> roots =
        Files.isDirectory(sources) ? Files.walk(sources, 2) : Stream.empty()) {
      return roots
          .sorted()
          .flatMap(root -> LANGUAGES.stream().map(ending -> root.resolve(file + ending)))
          .filter(Files::isRegularFile)
          .map(Path::getParent)
          .findFirst()
          .orElseThrow(
              () ->
                  new UsageException(
                      ("The source of %s is not under %s, so its snapshot has no place. Run the tests in"
                              + " their module's folder, or give matchesSnapshot a Path.")
                          .formatted(type.getName(), sources)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
