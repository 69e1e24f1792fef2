package com.dbw.app;

import com.dbw.CancelledException;
import com.dbw.DbwException;
import com.dbw.MissingJarException;
import com.dbw.UsageException;
import com.dbw.spi.DatabaseException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;

/** The entry point: arguments in, exit status out. */
public final class Dbw {
  static final int DONE = 0;
  static final int FAILED = 1;
  static final int BAD_USAGE = 2;
  static final int INTERRUPTED = 130;

  /** The first is the one that runs when none is named. */
  static final List<Command> COMMANDS =
      List.of(
          new WatchCommand(),
          new DemoCommand(),
          new UiCommand(),
          new QueryCommand(),
          new LogCommand(),
          new ShowCommand(),
          new RunCommand(),
          new UndoCommand(),
          new ResetCommand(),
          new WalCommand(),
          new MarkCommand(),
          new CopyCommand(),
          new StatusCommand(),
          new PurgeCommand(),
          new CompletionCommand());

  private Dbw() {}

  public static void main(String[] args) {
    Console console = new Console();
    console.handleSignals();
    console.exit(run(args, console));
  }

  private static int run(String[] args, Console console) {
    boolean debug = false;
    try {
      Arguments arguments = Arguments.parse(Invocation.arguments(args), COMMANDS);
      debug = arguments.has(Flag.DEBUG);
      Logging.configure(debug);
      if (arguments.has(Flag.HELP)) {
        console.print(Help.of(arguments.command(), COMMANDS));
        return DONE;
      } else if (arguments.has(Flag.VERSION)) {
        console.print("dbw " + Dbw.class.getPackage().getImplementationVersion() + "\n");
        return DONE;
      }
      Invocation.resolveFolders();
      return arguments.command().run(arguments, console);
    } catch (UncheckedIOException e) {
      String cause = String.valueOf(Objects.requireNonNull(e.getCause()).getMessage());
      return Console.isClosedPipe(e)
          ? DONE
          : fail(console, "Cannot write the output: " + cause + ".", e, debug);
    } catch (CancelledException e) {
      return INTERRUPTED; // Shutdown says what became of the statement
    } catch (DbwException e) {
      return fail(console, withOwnRemedy(e), e, debug);
    } catch (OutOfMemoryError e) {
      return fail(console, "Out of memory. Allow more with DBW_JAVA_OPTS=-Xmx4g.", e, debug);
    } catch (RuntimeException e) {
      return fail(console, "Unexpected " + e + ". Run with -d for the stack trace.", e, debug);
    }
  }

  /** The library's remedies are for a program, which has a build and gets the exception's cause. */
  private static String withOwnRemedy(DbwException error) {
    String message = String.valueOf(error.getMessage());
    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
      if (cause instanceof MissingJarException missing) {
        return message.replace(
            missing.remedy(), "Add the missing jar to the class path or name it in driverPath.");
      }
    }
    return error instanceof DatabaseException && message.contains(" reports: ")
        ? message + " Run with -d for details."
        : message;
  }

  private static int fail(Console console, String message, Throwable cause, boolean debug) {
    console.tell(message);
    if (debug) {
      console.trace(cause);
    }
    return cause instanceof UsageException ? BAD_USAGE : FAILED;
  }
}
