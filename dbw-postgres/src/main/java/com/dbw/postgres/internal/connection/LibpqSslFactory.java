package com.dbw.postgres.internal.connection;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.net.Socket;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CRL;
import java.security.cert.CertStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.TrustAnchor;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.CertPathTrustManagerParameters;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.postgresql.jdbc.SslMode;
import org.postgresql.ssl.LibPQFactory;
import org.postgresql.ssl.NonValidatingFactory;
import org.postgresql.util.PSQLException;
import org.postgresql.util.PSQLState;

/**
 * Makes TLS sockets that check what {@link TlsParameters} has settled. The driver creates it by
 * name, for each connection that uses TLS. The host name stays the driver's job.
 */
public final class LibpqSslFactory extends LibPQFactory {
  private final String minProtocol;
  private final String maxProtocol;

  public LibpqSslFactory(Properties parameters) throws PSQLException {
    super(withoutVerification(parameters));
    minProtocol = parameters.getProperty(TlsParameters.MIN_PROTOCOL, "tlsv1.2");
    maxProtocol = parameters.getProperty(TlsParameters.MAX_PROTOCOL, "tlsv9");
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      boolean sendsKey = !"disable".equals(parameters.getProperty(TlsParameters.CERTIFICATE_MODE));
      context.init(sendsKey ? keyManagers(parameters) : null, trustManagers(parameters), null);
      factory = context.getSocketFactory();
    } catch (IOException | GeneralSecurityException | ReflectiveOperationException e) {
      throw new PSQLException(
          "Cannot set up TLS: %s. Check sslrootcert, sslcrl, sslcert and sslkey"
              .formatted(
                  e instanceof IOException ? "cannot read " + e.getMessage() : e.getMessage()),
          PSQLState.CONNECTION_FAILURE,
          e);
    }
  }

  @Override
  public Socket createSocket(Socket plain, String host, int port, boolean autoClose)
      throws IOException {
    SSLSocket socket = (SSLSocket) super.createSocket(plain, host, port, autoClose);
    socket.setEnabledProtocols(
        Stream.of(socket.getEnabledProtocols()).filter(this::isAllowed).toArray(String[]::new));
    return socket;
  }

  private boolean isAllowed(String protocol) {
    String name = protocol.toLowerCase(Locale.ROOT);
    return name.compareTo(minProtocol) >= 0 && name.compareTo(maxProtocol) <= 0;
  }

  /** The superclass is to load the client's key only. Its socket factory is replaced. */
  private static Properties withoutVerification(Properties parameters) {
    Properties copy = new Properties(parameters);
    copy.setProperty("sslmode", "require");
    return copy;
  }

  private KeyManager[] keyManagers(Properties parameters)
      throws IOException, GeneralSecurityException, ReflectiveOperationException {
    String pemKey = parameters.getProperty(TlsParameters.PEM_KEY);
    if (pemKey != null) {
      return PemClientKey.managers(
          Path.of(pemKey),
          Path.of(parameters.getProperty(TlsParameters.CERTIFICATE)),
          parameters.getProperty("sslpassword", "").toCharArray());
    }
    // The superclass reads the other formats, and has no accessor for the result.
    Field field = LibPQFactory.class.getDeclaredField("km");
    field.setAccessible(true);
    return new KeyManager[] {(KeyManager) field.get(this)};
  }

  private static TrustManager[] trustManagers(Properties parameters)
      throws IOException, GeneralSecurityException, PSQLException {
    String roots = parameters.getProperty(TlsParameters.ROOT_CERTIFICATES);
    if (roots == null && SslMode.of(parameters).verifyCertificate()) {
      throw new CertificateException("there is no ~/.postgresql/root.crt");
    } else if (roots == null) {
      return new TrustManager[] {new NonValidatingFactory.NonValidatingTM()};
    }
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    if (roots.equals(TlsParameters.SYSTEM_ROOTS)) {
      trust.init((KeyStore) null);
    } else {
      trust.init(new CertPathTrustManagerParameters(pathRules(Path.of(roots), parameters)));
    }
    return trust.getTrustManagers();
  }

  /**
   * Java would trust every certificate in the file, without a look at its dates or its issuer.
   * OpenSSL ends a chain only at one that is self-signed and valid, and checks all others.
   */
  private static PKIXBuilderParameters pathRules(Path rootFile, Properties parameters)
      throws IOException, GeneralSecurityException {
    List<CRL> revocationLists = revocationLists(parameters);
    List<Object> known = new ArrayList<>(revocationLists);
    Set<TrustAnchor> anchors = new HashSet<>();
    try (InputStream in = Files.newInputStream(rootFile)) {
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        X509Certificate certificate = (X509Certificate) each;
        known.add(certificate);
        if (isValidRoot(certificate)
            && revocationLists.stream().noneMatch(list -> list.isRevoked(certificate))) {
          anchors.add(new TrustAnchor(certificate, null));
        }
      }
    }
    if (anchors.isEmpty()) {
      throw new CertificateException(rootFile + " holds no valid, self-signed root certificate");
    }
    PKIXBuilderParameters rules = new PKIXBuilderParameters(anchors, null);
    rules.addCertStore(
        CertStore.getInstance("Collection", new CollectionCertStoreParameters(known)));
    // Once it is on, a certificate whose issuer has no current list is refused, as in OpenSSL.
    rules.setRevocationEnabled(
        parameters.getProperty(TlsParameters.CRL_FILE) != null
            || parameters.getProperty(TlsParameters.CRL_FOLDER) != null
            || Boolean.getBoolean("com.sun.net.ssl.checkRevocation"));
    return rules;
  }

  private static boolean isValidRoot(X509Certificate certificate) {
    Instant now = Instant.now();
    return certificate.getSubjectX500Principal().equals(certificate.getIssuerX500Principal())
        && now.isAfter(certificate.getNotBefore().toInstant())
        && now.isBefore(certificate.getNotAfter().toInstant());
  }

  private static List<CRL> revocationLists(Properties parameters)
      throws IOException, GeneralSecurityException {
    List<Path> files = new ArrayList<>();
    Stream.ofNullable(parameters.getProperty(TlsParameters.CRL_FILE))
        .map(Path::of)
        .forEach(files::add);
    String folder = parameters.getProperty(TlsParameters.CRL_FOLDER);
    if (folder != null) {
      // These are the names that `openssl rehash` gives, and the only ones that libpq reads.
      try (DirectoryStream<Path> hashed = Files.newDirectoryStream(Path.of(folder), "*.r[0-9]*")) {
        hashed.forEach(files::add);
      }
    }
    List<CRL> lists = new ArrayList<>();
    for (Path file : files) {
      try (InputStream in = Files.newInputStream(file)) {
        lists.addAll(CertificateFactory.getInstance("X.509").generateCRLs(in));
      }
    }
    return lists;
  }
}
