package com.dbw.postgres.internal.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs PostgreSQL's programs. They refuse root, so for root they run as another user. */
final class Programs {
  static final boolean WINDOWS = System.getProperty("os.name").startsWith("Windows");
  static final boolean MAC = System.getProperty("os.name").startsWith("Mac");

  private final Path bin;
  private final Path folder;
  private final @Nullable UserPrincipal account;

  /** The programs work in {@code folder}, which this process must have created. */
  Programs(Path bin, Path folder) throws IOException {
    this.bin = bin;
    this.folder = folder;
    boolean root = !WINDOWS && Files.getAttribute(folder, "unix:uid").equals(0);
    this.account = root ? unprivileged(folder) : null;
    if (root) {
      chmod(folder, "rwx--x--x");
    }
  }

  static Path file(Path bin, String name) {
    return bin.resolve(WINDOWS ? name + ".exe" : name);
  }

  static void chmod(Path file, String permissions) throws IOException {
    if (!WINDOWS) {
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(permissions));
    }
  }

  Path bin() {
    return bin;
  }

  /** Makes a file the property of the account that runs the programs. */
  void chown(Path file) throws IOException {
    if (account != null) {
      Files.setOwner(file, account);
    }
  }

  /** Runs a program to its end, even if the thread is interrupted, so that none is left over. */
  void run(String name, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(switchAccount());
    command.add(file(bin, name).toString());
    command.addAll(List.of(arguments));
    // Not a pipe: on Windows the server would inherit it and hold it open.
    Path output = Files.createTempFile(folder, name, ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().keySet().removeIf(variable -> variable.startsWith("PG"));
    builder.environment().put("LC_ALL", "C");
    Process process = builder.start();
    process.getOutputStream().close();
    if (process.onExit().join().exitValue() != 0) {
      String user = account == null ? "" : ", run as " + account.getName() + ",";
      throw new IOException(file(bin, name) + user + " failed: " + read(output));
    }
  }

  static String read(Path log) throws IOException {
    return new String(Files.readAllBytes(log), UTF_8).strip();
  }

  private List<String> switchAccount() {
    if (account == null) {
      return List.of();
    }
    return MAC
        ? List.of("sudo", "-u", account.getName())
        : List.of("su", "-s", "/bin/sh", "-c", "exec \"$0\" \"$@\"", "--", account.getName());
  }

  private static UserPrincipal unprivileged(Path folder) throws IOException {
    UserPrincipalLookupService users = folder.getFileSystem().getUserPrincipalLookupService();
    try {
      return users.lookupPrincipalByName("postgres");
    } catch (UserPrincipalNotFoundException e) {
      return users.lookupPrincipalByName("nobody");
    }
  }
}
