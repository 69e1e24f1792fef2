package com.dbw.postgres.internal.connection;

import com.dbw.UsageException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of the servers that a URL names.
 *
 * @param name an IPv6 address has no brackets here
 */
record Host(String name, int port) {
  private static final Pattern BARE_IPV6 =
      Pattern.compile("\\p{XDigit}*:\\p{XDigit}*:[\\p{XDigit}:.]*");
  private static final Pattern ENTRY =
      Pattern.compile("(?:\\[([\\w:.%]+)]|([\\w.-]*))(?::(\\d*))?");

  /** Reads a list of hosts. Those without a port take theirs from a list of as many, or of one. */
  static List<Host> parse(String hostList, String portList) {
    if (hostList.matches("(.*,)?/.*")) {
      throw new UsageException("dbw takes a Unix socket only alone, not in a list of hosts.");
    }
    String[] entries = hostList.split(",", -1);
    String[] ports = portList.split(",", -1);
    List<Host> hosts = new ArrayList<>();
    for (int i = 0; i < entries.length; i++) {
      Matcher entry =
          ENTRY.matcher(
              BARE_IPV6.matcher(entries[i]).matches() ? "[" + entries[i] + "]" : entries[i]);
      if (!entry.matches() || (ports.length != 1 && ports.length != entries.length)) {
        throw invalid();
      }
      String name = Objects.requireNonNullElse(entry.group(1), entry.group(2));
      String port = Objects.requireNonNullElse(entry.group(3), ports[i % ports.length]);
      hosts.add(new Host(name.isEmpty() ? "localhost" : name, port(port)));
    }
    return hosts;
  }

  private static int port(String text) {
    if (text.isEmpty()) {
      return 5432;
    } else if (!text.matches("[1-9]\\d{0,4}") || Integer.parseInt(text) > 65535) {
      throw invalid();
    }
    return Integer.parseInt(text);
  }

  private static UsageException invalid() {
    return new UsageException("The host or the port is not valid. " + PostgresUrl.FORM);
  }

  @Override
  public String toString() {
    return (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
  }
}
