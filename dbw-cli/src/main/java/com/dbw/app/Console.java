package com.dbw.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Notice;
import com.dbw.render.TerminalText;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;

/** The process's streams and its end. Results go to standard output, messages to standard error. */
final class Console {
  private static final int NARROWEST = 40;
  private static final int INDENT = 5;

  /** Not System.out, which would hide a closed pipe. */
  private final OutputStream out =
      new OutputStream() {
        // Wrapped, not extended: each of its write methods goes to the system by itself.
        private final OutputStream file = new FileOutputStream(FileDescriptor.out);

        @Override
        public void write(int oneByte) throws IOException {
          write(new byte[] {(byte) oneByte});
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
          beforeOutput.run();
          file.write(bytes, from, length);
        }
      };

  private volatile Runnable beforeOutput = () -> {};
  private boolean hasProgressLine;

  private final PrintStream err =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
  private final BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
  private final Shutdown shutdown = new Shutdown(this);
  private volatile String lastNotice = "";

  OutputStream out() {
    return out;
  }

  OutputStream err() {
    return err;
  }

  void print(String text) {
    try {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Tells whether the reader of standard output has gone, as {@code head} does. */
  static boolean isClosedPipe(UncheckedIOException error) {
    return String.valueOf(error.getMessage()).matches("(?is).*pipe.*");
  }

  /** Sets what runs before each write to standard output. */
  void beforeOutput(Runnable action) {
    beforeOutput = action;
  }

  synchronized void tell(String message) {
    eraseProgress();
    err.println(wrapped("dbw: " + message));
  }

  /** Wraps at spaces for a terminal, which would break words. In a file it stays one line. */
  private static String wrapped(String line) {
    String text = TerminalText.escape(line);
    int width = text.length() > NARROWEST && Screen.errIsTerminal() ? Screen.width().orElse(0) : 0;
    return width < NARROWEST ? text : Help.wrap(text, width, INDENT);
  }

  void tell(Notice notice) {
    String warning =
        switch (notice.kind()) {
          case GAP -> "GAP: ";
          case SCHEMA -> "Schema change: ";
          case WATCH, STATUS -> "";
        };
    String message = notice.database().name() + ": " + warning + notice.message();
    // A database's tables and its queries each report the same lost connection.
    if (notice.kind() != Notice.Kind.STATUS || !message.equals(lastNotice)) {
      tell(message);
    }
    lastNotice = message;
  }

  /** Writes a line to standard error. Control characters in it are escaped. */
  void line(String text) {
    err.println(TerminalText.escape(text));
  }

  /** Overwrites the current line of standard error, which is a terminal. */
  synchronized void redraw(String text) {
    hasProgressLine = !text.isEmpty();
    err.print("\r" + text + "\u001b[K");
  }

  synchronized void eraseProgress() {
    if (hasProgressLine) {
      redraw("");
    }
  }

  void trace(Throwable error) {
    error.printStackTrace(err);
  }

  /** Returns the answer, or nothing at the end of input. */
  Optional<String> ask(String question) {
    err.print(wrapped(question) + " ");
    try {
      Optional<String> answer = Optional.ofNullable(in.readLine()).map(String::strip);
      if (answer.isEmpty() || !Screen.inIsTerminal()) {
        err.println();
      }
      return answer;
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** Asks without an echo, if there is a terminal to ask on. */
  Optional<String> askPassword(String place) {
    return Screen.readHidden("Password for " + TerminalText.escape(place) + ": ");
  }

  /** Takes over Ctrl-C and SIGTERM: from here on they cancel the running statements. */
  void handleSignals() {
    shutdown.install();
  }

  /**
   * Makes Ctrl-C an orderly end: it runs {@code stop}, and the process exits with the command's own
   * status, unless that takes longer than the time given.
   */
  void onInterrupt(Runnable stop, Duration grace) {
    shutdown.onSignal(stop, grace);
  }

  /** Says that all database work from here on is clean-up, which Ctrl-C must let finish. */
  void onlyCleanUpFollows() {
    shutdown.spareRunningCalls();
  }

  void exit(int status) {
    shutdown.exit(status);
  }
}
