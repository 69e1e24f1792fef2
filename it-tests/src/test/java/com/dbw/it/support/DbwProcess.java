package com.dbw.it.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.awaitility.core.ConditionTimeoutException;

/** The built dbw.jar, running as a user would run it. A wait that fails shows both its streams. */
public final class DbwProcess implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(90);

  private final Process process;
  private final Capture out;
  private final Capture err;

  /** How a run ended. */
  public record Result(int status, String out, String err) {
    public List<String> lines() {
      return out.lines().toList();
    }

    /** Returns this result, after checking that its status is 0. */
    public Result succeeded() {
      if (status != 0) {
        throw new AssertionError("dbw ended with " + this);
      }
      return this;
    }

    @Override
    public String toString() {
      return "status " + status + streams(out, err);
    }
  }

  private DbwProcess(Process process) {
    this.process = process;
    this.out = new Capture(process.getInputStream());
    this.err = new Capture(process.getErrorStream());
  }

  /** Runs dbw to its end, with empty input. */
  public static Result run(Path dir, String... args) {
    return run(dir, Map.of(), args);
  }

  public static Result run(Path dir, Map<String, String> environment, String... args) {
    try (DbwProcess dbw = start(dir, environment, args)) {
      dbw.closeInput();
      return dbw.awaitExit();
    }
  }

  /** Runs dbw with a standard output that nobody reads any more, as after {@code head}. */
  public static Result runIntoClosedPipe(Path dir, String... args) throws IOException {
    List<String> command = new ArrayList<>(List.of(java(), "-jar", jar().toString()));
    command.addAll(List.of(args));
    Path err = dir.resolve("err");
    Process dbw = in(dir, command).redirectError(err.toFile()).start();
    try {
      dbw.getInputStream().close();
      Waiting.until("the end of dbw", () -> !dbw.isAlive());
      return new Result(dbw.exitValue(), "", Files.readString(err));
    } finally {
      dbw.destroyForcibly();
    }
  }

  /** Returns the state folder of the dbw that runs in a folder. */
  public static Path stateFolder(Path dir) {
    return dir.resolve(".state").toAbsolutePath();
  }

  /** Prepares a command that runs in a folder, and never touches the user's own state folder. */
  public static ProcessBuilder in(Path dir, List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(dir.toFile());
    builder.environment().put("XDG_STATE_HOME", stateFolder(dir).toString());
    return builder;
  }

  private static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  public static DbwProcess start(Path dir, String... args) {
    return start(dir, Map.of(), args);
  }

  public static DbwProcess start(Path dir, Map<String, String> environment, String... args) {
    return start(dir, environment, List.of(), args);
  }

  /** Starts dbw with further JVM options, such as a heap limit. */
  public static DbwProcess start(
      Path dir, Map<String, String> environment, List<String> jvmOptions, String... args) {
    List<String> options = new ArrayList<>(ClassDataArchive.OPTIONS);
    options.addAll(jvmOptions);
    options.addAll(List.of("-jar", jar().toString()));
    return launch(dir, environment, options, args);
  }

  /** Starts dbw with a plug-in's jar on its class path. */
  public static DbwProcess startWith(Path plugIn, Path dir, String... args) {
    String classPath = jar() + File.pathSeparator + plugIn;
    return launch(dir, Map.of(), List.of("-cp", classPath, "com.dbw.app.Dbw"), args);
  }

  static DbwProcess launch(
      Path dir, Map<String, String> environment, List<String> jvmOptions, String... args) {
    List<String> command = new ArrayList<>();
    command.add(java());
    command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    command.addAll(jvmOptions);
    command.addAll(List.of(args));
    ProcessBuilder builder = in(dir, command);
    // The JVM announces its option variables on standard error.
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.matches("PG.*|DATABASE_URL|NO_COLOR|COLUMNS|.*JAVA.*_OPTIONS"));
    builder.environment().putAll(environment);
    try {
      return new DbwProcess(builder.start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Path jar() {
    return Path.of(Objects.requireNonNull(System.getProperty("dbw.jar"), "Run by `mvn verify`"));
  }

  /** Returns the standard output so far. */
  public String out() {
    return out.text();
  }

  /** Returns the standard error so far. */
  public String err() {
    return err.text();
  }

  public long pid() {
    return process.pid();
  }

  public void awaitErr(String text) {
    awaitUntil("\"" + text + "\" on standard error", () -> err().contains(text));
  }

  public void awaitOut(String text) {
    awaitUntil("\"" + text + "\" on standard output", () -> out().contains(text));
  }

  /** Waits for at least this many whole lines of standard output, and returns all there are. */
  public List<String> awaitLines(int count) {
    awaitUntil(count + " lines of output", () -> wholeLines().size() >= count);
    return wholeLines();
  }

  public Result awaitExit() {
    awaitUntil("the end of dbw", this::ended);
    return new Result(process.exitValue(), out(), err());
  }

  /** Sends the text to standard input as it is, with no line end added. */
  public void type(String text) {
    try {
      process.getOutputStream().write(text.getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new AssertionError("dbw takes no input" + streams(out(), err()), e);
    }
  }

  public void closeInput() {
    try {
      process.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends SIGTERM, which the JVM treats like Ctrl-C, and waits for the end. */
  public Result interrupt() {
    // Process.destroy would close the streams, and lose dbw's last words.
    process.toHandle().destroy();
    return awaitExit();
  }

  /** Sends SIGKILL, and waits for the end. */
  public Result kill() {
    process.toHandle().destroyForcibly();
    return awaitExit();
  }

  /** Ends dbw if it still runs: gently first, so that a demo can remove its server. */
  @Override
  public void close() {
    try {
      interrupt();
    } finally {
      process.destroyForcibly();
    }
  }

  private List<String> wholeLines() {
    String text = out();
    return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
  }

  private boolean ended() {
    return !process.isAlive() && out.ended() && err.ended();
  }

  private void awaitUntil(String what, BooleanSupplier condition) {
    try {
      await()
          .atMost(TIMEOUT)
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(20))
          .pollInSameThread()
          // Awaitility would swap the JVM's handler, under the feet of concurrent tests.
          .dontCatchUncaughtExceptions()
          .until(() -> ended() || condition.getAsBoolean());
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("Waited in vain for " + what + streams(out(), err()), e);
    }
    if (!condition.getAsBoolean()) {
      throw new AssertionError("Expected " + what + ", but dbw ended with " + awaitExit());
    }
  }

  private static String streams(String out, String err) {
    return "\n--- standard output\n" + tail(out) + "\n--- standard error\n" + tail(err);
  }

  private static String tail(String text) {
    int excess = text.length() - 20_000;
    return excess > 0 ? "..." + text.substring(excess) : text;
  }

  /** Drains a stream as it is written, so that dbw never blocks on a full pipe. */
  private static final class Capture {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final Thread reader;

    Capture(InputStream stream) {
      reader = new Thread(() -> drain(stream), "dbw-output");
      reader.setDaemon(true);
      reader.start();
    }

    String text() {
      return bytes.toString(UTF_8);
    }

    boolean ended() {
      return !reader.isAlive();
    }

    private void drain(InputStream stream) {
      try (stream) {
        stream.transferTo(bytes);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
