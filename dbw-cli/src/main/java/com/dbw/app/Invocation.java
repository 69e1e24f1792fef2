package com.dbw.app;

import com.dbw.DbwException;
import com.dbw.UsageException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The arguments, environment and folders that dbw was started with. Where Java has lost some of
 * their bytes, they are read again from Linux's /proc, as {@link NativeText}, or else refused.
 */
final class Invocation {
  private static final Path PROC = Path.of("/proc/self");

  /** Open for the life of the process, since user.home leads through its descriptor. */
  @SuppressWarnings("UnusedVariable")
  private static @Nullable FileChannel openHome;

  private Invocation() {}

  static List<String> arguments(String[] decoded) {
    if (Arrays.stream(decoded).noneMatch(NativeText::isGarbled)) {
      return List.of(decoded);
    }
    List<byte[]> words = Files.isDirectory(PROC) ? split(read(PROC.resolve("cmdline"))) : List.of();
    List<String> arguments = new ArrayList<>();
    // The JVM's own words come first. Those that it took from an @file are not there at all.
    for (int i = 0, at = words.size() - decoded.length; i < decoded.length; i++, at++) {
      if (at < 0 || !new String(words.get(at), NativeText.CHARSET).equals(decoded[i])) {
        throw notText("An argument");
      }
      arguments.add(NativeText.decode(words.get(at)));
    }
    return arguments;
  }

  /** Returns the variables for dbw's own use. Asking for one that is not text is an error. */
  static Map<String, String> variables() {
    return new AbstractMap<>() {
      @Override
      public Set<Map.Entry<String, String>> entrySet() {
        return System.getenv().entrySet();
      }

      @Override
      public @Nullable String get(Object name) {
        String value = System.getenv().get(name);
        if (value != null && NativeText.isGarbled(value)) {
          throw notText("The variable " + name);
        }
        return value;
      }
    };
  }

  /** Returns the environment of this JVM, byte for byte. */
  static Map<String, String> jvmEnvironment() {
    return Files.isDirectory(PROC) ? parse(read(PROC.resolve("environ"))) : System.getenv();
  }

  /**
   * Returns the environment before the launcher changed it, which the launcher hands over in hex.
   * It can be read only once.
   */
  static Map<String, String> callerEnvironment() {
    String file = System.getProperty("dbw.environment");
    if (file == null) {
      return jvmEnvironment();
    }
    String hex = new String(read(Path.of(file)), NativeText.CHARSET).replaceAll("\\s", "");
    return parse(HexFormat.of().parseHex(hex));
  }

  /** Makes sure that Java finds the current folder, and the home folder that psql would use. */
  static void resolveFolders() {
    if (NativeText.isGarbled(System.getProperty("user.dir"))) {
      throw notText("The current folder's name");
    }
    // Java asks the user database, but psql and other tools find their files through HOME.
    String home = System.getenv().getOrDefault("HOME", "");
    if (home.startsWith("/")) {
      System.setProperty("user.home", NativeText.isGarbled(home) ? aliasOfHome() : home);
    }
  }

  /** The driver needs the folder as a string, so it gets /proc/self/fd/N. */
  private static String aliasOfHome() {
    try (DirectoryStream<Path> descriptors = Files.newDirectoryStream(PROC.resolve("fd"))) {
      Path home = NativeText.path(jvmEnvironment().getOrDefault("HOME", ""));
      openHome = FileChannel.open(home);
      for (Path descriptor : descriptors) {
        if (Files.isDirectory(descriptor) && Files.isSameFile(descriptor, home)) {
          return descriptor.toString();
        }
      }
      throw notText("HOME");
    } catch (IOException e) {
      throw notText("HOME");
    }
  }

  /** Returns the error for something that dbw needs as text. It repeats no value. */
  static UsageException notText(String what) {
    return new UsageException(
        "%s is not valid text in this locale's encoding, %s. Set LC_ALL to an installed locale of the encoding that it is in, such as C.UTF-8."
            .formatted(what, NativeText.CHARSET));
  }

  private static Map<String, String> parse(byte[] environment) {
    Map<String, String> variables = new LinkedHashMap<>();
    for (byte[] entry : split(environment)) {
      String[] pair = NativeText.decode(entry).split("=", 2);
      if (pair.length == 2 && !pair[0].isEmpty()) {
        variables.putIfAbsent(pair[0], pair[1]);
      }
    }
    return variables;
  }

  /** Splits words that each end in a zero byte. */
  private static List<byte[]> split(byte[] bytes) {
    List<byte[]> words = new ArrayList<>();
    for (int start = 0, end = 0; end < bytes.length; end++) {
      if (bytes[end] == 0) {
        words.add(Arrays.copyOfRange(bytes, start, end));
        start = end + 1;
      }
    }
    return words;
  }

  private static byte[] read(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new DbwException("Cannot read %s. Check that /proc is mounted.".formatted(file), e);
    }
  }
}
