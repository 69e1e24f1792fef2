package com.dbw.postgres.internal.connection;

import com.dbw.UsageException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The way to a server. The driver knows only host names, so a Unix socket, or a {@code hostaddr}
 * beside the host, goes through a socket factory.
 *
 * @param hosts the names that the driver gets, by which it checks certificates and finds passwords
 * @param description where the connection really goes
 */
record Route(List<Host> hosts, String description) {
  /** Where Linux distributions put the socket, and where PostgreSQL's own default does. */
  private static final List<String> SOCKET_FOLDERS = List.of("/var/run/postgresql", "/tmp");

  /**
   * Takes host, hostaddr and port out of the parameters, and adds those of a socket factory.
   *
   * @param defaultsToSocket whether no host means a local server's socket, as it does for psql
   */
  static Route take(Map<String, String> parameters, boolean defaultsToSocket) {
    String host = parameters.remove("host");
    String address = parameters.remove("hostaddr");
    String port = Objects.requireNonNullElse(parameters.remove("port"), "5432");
    if (host == null && address == null && defaultsToSocket) {
      host = defaultSocketFolder(port).orElse(null);
    }
    if (address != null) {
      return toAddresses(host, address, port, parameters);
    } else if (host != null && host.startsWith("/") && !host.contains(",")) {
      return toSocket(host, port, parameters);
    }
    List<Host> hosts = Host.parse(Objects.requireNonNullElse(host, ""), port);
    return new Route(hosts, join(hosts));
  }

  boolean isSocket() {
    return description.startsWith("/");
  }

  /** Returns the hosts as a JDBC URL lists them. */
  String authority() {
    return join(hosts);
  }

  private static Route toAddresses(
      @Nullable String host, String address, String port, Map<String, String> parameters) {
    List<Host> addresses = Host.parse(address, port);
    if (host == null || host.startsWith("/")) {
      if ("verify-full".equals(parameters.get("sslmode"))) {
        throw new UsageException(
            "verify-full checks the host's name. Give host beside hostaddr (PGHOSTADDR).");
      }
      return new Route(addresses, join(addresses));
    }
    List<Host> hosts = Host.parse(host, port);
    if (hosts.size() != addresses.size() || hosts.stream().distinct().count() < hosts.size()) {
      throw new UsageException(
          "Give one hostaddr (PGHOSTADDR) for each host, and no host twice with one port.");
    }
    useFactory(parameters);
    for (int i = 0; i < hosts.size(); i++) {
      parameters.put(RoutingSocketFactory.addressOf(hosts.get(i)), addresses.get(i).name());
    }
    return new Route(hosts, join(addresses));
  }

  private static Route toSocket(String folder, String port, Map<String, String> parameters) {
    if (parameters.containsKey("requirepeer")) {
      throw new UsageException(
          "dbw cannot check who owns a socket. Leave out requirepeer (PGREQUIREPEER).");
    }
    List<Host> hosts = Host.parse("localhost", port);
    useFactory(parameters);
    parameters.put(RoutingSocketFactory.SOCKET, socket(folder, port).toString());
    return new Route(hosts, folder + ":" + port);
  }

  private static void useFactory(Map<String, String> parameters) {
    if (parameters.putIfAbsent("socketFactory", RoutingSocketFactory.class.getName()) != null) {
      throw new UsageException(
          "A socketFactory does not go with a Unix socket or hostaddr. Give a host alone.");
    }
  }

  private static Optional<String> defaultSocketFolder(String port) {
    return SOCKET_FOLDERS.stream()
        .filter(folder -> port.matches("\\d+") && Files.exists(socket(folder, port)))
        .findFirst();
  }

  private static Path socket(String folder, String port) {
    return Path.of(folder, ".s.PGSQL." + port);
  }

  private static String join(List<Host> hosts) {
    return hosts.stream().map(Host::toString).collect(Collectors.joining(","));
  }
}
