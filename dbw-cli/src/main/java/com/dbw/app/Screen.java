package com.dbw.app;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalInt;
import org.jline.nativ.JLineNativeLoader;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.terminal.impl.jni.JniTerminalProvider;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;
import org.jspecify.annotations.Nullable;

/**
 * What the standard streams are attached to. {@link System#console()} cannot say: it has one answer
 * for input and output together, and knows no width.
 *
 * <p>The first call unpacks and loads a native library, which takes about 30 ms. Any thread may
 * make it, so that it can overlap with connecting.
 */
final class Screen {
  private static final @Nullable TerminalProvider TERMINALS = load();

  private Screen() {}

  static boolean outIsTerminal() {
    return isTerminal(SystemStream.Output);
  }

  static boolean errIsTerminal() {
    return isTerminal(SystemStream.Error);
  }

  static boolean inIsTerminal() {
    return isTerminal(SystemStream.Input);
  }

  /** Returns the terminal's columns, also for piped output, which mostly ends up there. */
  static OptionalInt width() {
    SystemStream stream = outIsTerminal() ? SystemStream.Output : SystemStream.Error;
    int columns = TERMINALS != null && isTerminal(stream) ? TERMINALS.systemStreamWidth(stream) : 0;
    return columns > 0 ? OptionalInt.of(columns) : OptionalInt.empty();
  }

  /** Reads a line without an echo, if standard input and standard error are a terminal. */
  static Optional<String> readHidden(String prompt) {
    if (!inIsTerminal() || !errIsTerminal()) {
      return Optional.empty();
    }
    try (Terminal terminal =
        TerminalBuilder.builder()
            .provider("jni")
            .systemOutput(TerminalBuilder.SystemOutput.SysErr)
            .build()) {
      terminal.echo(false);
      terminal.writer().append(prompt).flush();
      String line = new BufferedReader(terminal.reader()).readLine();
      terminal.writer().append(System.lineSeparator()).flush();
      return Optional.ofNullable(line);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private static boolean isTerminal(SystemStream stream) {
    return TERMINALS != null && TERMINALS.isSystemStream(stream);
  }

  private static @Nullable TerminalProvider load() {
    try {
      TerminalProvider terminals = new JniTerminalProvider();
      // JLine deletes its unpacked library on exit, which Ctrl-C's halt and a kill both skip.
      String library = JLineNativeLoader.getNativeLibraryPath();
      if (library != null && new File(library + ".lck").delete()) {
        new File(library).delete();
      }
      return terminals;
    } catch (RuntimeException | LinkageError e) {
      // Without a usable temporary folder the library cannot load. That only costs colour and
      // prompts, so it must not stop dbw.
      return null;
    }
  }
}
