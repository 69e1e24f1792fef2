package com.dbw.postgres.internal.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.dbw.UsageException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.postgresql.PGProperty;

/**
 * Sets up the driver so that it checks TLS at least as strictly as libpq. By itself, the driver
 * ignores root certificates below {@code verify-ca}, and knows no revocation lists or protocol
 * limits. Where any of these apply, {@link LibpqSslFactory} takes over.
 */
final class TlsParameters {
  static final String ROOT_CERTIFICATES = "sslrootcert";
  static final String SYSTEM_ROOTS = "system";
  static final String CRL_FILE = "sslcrl";
  static final String CRL_FOLDER = "sslcrldir";
  static final String MIN_PROTOCOL = "ssl_min_protocol_version";
  static final String MAX_PROTOCOL = "ssl_max_protocol_version";
  static final String CERTIFICATE = "sslcert";
  static final String PEM_KEY = "dbw.pemKey";
  static final String CERTIFICATE_MODE = "sslcertmode";

  /** In lower case, these names sort from the oldest to the newest. */
  private static final List<String> PROTOCOLS = List.of("tlsv1", "tlsv1.1", "tlsv1.2", "tlsv1.3");

  private static final Set<String> NEEDING_FACTORY =
      Set.of(CRL_FILE, CRL_FOLDER, MIN_PROTOCOL, MAX_PROTOCOL, CERTIFICATE_MODE);

  /** Parameters of libpq that have no bearing on what is checked. */
  private static final Set<String> IGNORED = Set.of("sslcompression", "sslsni", "sslkeylogfile");

  private final Map<String, String> parameters;
  private final LibpqEnvironment environment;

  private TlsParameters(Map<String, String> parameters, LibpqEnvironment environment) {
    this.parameters = parameters;
    this.environment = environment;
  }

  /** Changes complete parameters, which have the driver's names, in place. */
  static void apply(Map<String, String> parameters, LibpqEnvironment environment) {
    TlsParameters tls = new TlsParameters(parameters, environment);
    tls.validate();
    tls.raiseMode();
    if (parameters.containsKey("sslfactory")) {
      tls.leaveToUsersFactory();
    } else {
      tls.refuseUnknownNames();
      tls.findFiles();
      tls.findPemKey();
      if (Stream.concat(Stream.of(ROOT_CERTIFICATES, PEM_KEY), NEEDING_FACTORY.stream())
          .anyMatch(parameters::containsKey)) {
        parameters.put("sslfactory", LibpqSslFactory.class.getName());
      }
    }
    if (parameters.containsKey(ROOT_CERTIFICATES)) {
      parameters.replace("sslmode", "require", "verify-ca");
    }
  }

  /** libpq uses neither TLS nor GSS encryption on a Unix socket, whatever the modes. */
  static void switchOff(Map<String, String> parameters) {
    parameters.keySet().removeIf(name -> name.startsWith("ssl"));
    parameters.put("sslmode", "disable");
    parameters.put("gssEncMode", "disable");
  }

  private void validate() {
    for (String name : List.of("sslmode", MIN_PROTOCOL, MAX_PROTOCOL)) {
      parameters.computeIfPresent(name, (key, value) -> value.toLowerCase(Locale.ROOT));
    }
    for (String name : List.of(MIN_PROTOCOL, MAX_PROTOCOL)) {
      if (parameters.containsKey(name) && !PROTOCOLS.contains(parameters.get(name))) {
        throw new UsageException(name + " takes TLSv1, TLSv1.1, TLSv1.2 or TLSv1.3.");
      }
    }
    parameters.remove(CERTIFICATE_MODE, "allow");
    if (!parameters.getOrDefault(CERTIFICATE_MODE, "disable").equals("disable")) {
      throw new UsageException(
          "dbw cannot check that the server asks for a certificate. Set sslcertmode (PGSSLCERTMODE) to allow or disable.");
    }
    // libpq would go on without the list.
    for (String name : List.of(CRL_FILE, CRL_FOLDER)) {
      if (parameters.containsKey(name) && !Files.exists(Path.of(parameters.get(name)))) {
        throw new UsageException(
            "%s (PG%s) names %s, which does not exist. Correct it, or leave it out."
                .formatted(name, name.toUpperCase(Locale.ROOT), parameters.get(name)));
      }
    }
  }

  /** Where libpq refuses a mode as too weak for another parameter, this takes the one it wants. */
  private void raiseMode() {
    if (SYSTEM_ROOTS.equals(parameters.get(ROOT_CERTIFICATES))) {
      parameters.put("sslmode", "verify-full");
      environment
          .variable("SSL_CERT_FILE") // OpenSSL's way to replace the system's roots
          .ifPresent(file -> parameters.put(ROOT_CERTIFICATES, file));
    } else if ("direct".equalsIgnoreCase(parameters.get("sslNegotiation")) && isTlsOptional()) {
      parameters.put("sslmode", "require");
    }
  }

  private boolean isTlsOptional() {
    return Set.of("disable", "allow", "prefer")
        .contains(parameters.getOrDefault("sslmode", "prefer"));
  }

  private void leaveToUsersFactory() {
    for (String name : NEEDING_FACTORY) {
      if (parameters.containsKey(name)) {
        throw new UsageException(
            "%s would have no effect beside sslfactory. Leave one of them out.".formatted(name));
      }
    }
  }

  /** A typo such as {@code sslMode=verify-full} would otherwise switch all checks off. */
  private void refuseUnknownNames() {
    for (String name : parameters.keySet()) {
      if (name.strip().toLowerCase(Locale.ROOT).startsWith("ssl")
          && !NEEDING_FACTORY.contains(name)
          && !IGNORED.contains(name)
          && PGProperty.forName(name) == null) {
        throw new UsageException(
            "'%s' is not a connection parameter. Check its spelling and its case, as in sslmode."
                .formatted(name));
      }
    }
  }

  /** Afterwards, root certificates are named exactly if the server must be checked against them. */
  private void findFiles() {
    String roots = parameters.get(ROOT_CERTIFICATES);
    if (roots == null) {
      useIfPresent(ROOT_CERTIFICATES, "root.crt");
    } else if (isTlsOptional() && !Files.exists(Path.of(roots))) {
      parameters.remove(ROOT_CERTIFICATES);
    }
    if (parameters.containsKey(ROOT_CERTIFICATES) && !parameters.containsKey(CRL_FOLDER)) {
      useIfPresent(CRL_FILE, "root.crl");
    }
  }

  /** As in libpq, a key counts only with its certificate. DER and PKCS#12 stay the driver's job. */
  private void findPemKey() {
    useIfPresent(CERTIFICATE, "postgresql.crt");
    String certificate = parameters.get(CERTIFICATE);
    String key =
        parameters.getOrDefault("sslkey", environment.tlsFile("postgresql.key").toString());
    if (certificate != null && Files.exists(Path.of(certificate)) && isPem(Path.of(key))) {
      parameters.put(PEM_KEY, key);
    }
  }

  private static boolean isPem(Path key) {
    try (InputStream in = Files.newInputStream(key)) {
      return new String(in.readNBytes(1 << 16), ISO_8859_1).contains("-----BEGIN ");
    } catch (IOException e) {
      return false; // the driver says so, if the server asks for a key
    }
  }

  private void useIfPresent(String parameter, String fileName) {
    Path file = environment.tlsFile(fileName);
    if (Files.exists(file)) {
      parameters.putIfAbsent(parameter, file.toString());
    }
  }
}
