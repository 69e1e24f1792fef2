package com.dbw.web.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * Keeps other sites and other users out.
 *
 * <p>The token is the first part of every path. It is in no cookie, since a browser sends the
 * cookies of 127.0.0.1 to every port, and so to any other server on the machine.
 */
public final class RequestGuard {
  /** For every response. They stop framing, embedding, caching, and a Referer with the token. */
  static final Map<String, String> HEADERS =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
              + " form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
          "X-Frame-Options",
          "DENY",
          "X-Content-Type-Options",
          "nosniff",
          "Referrer-Policy",
          "no-referrer",
          "Cross-Origin-Opener-Policy",
          "same-origin",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Cache-Control",
          "no-store");

  private final String token = randomId();
  private final List<String> hosts;

  public RequestGuard(int port) {
    String suffix = port == 80 ? "" : ":" + port;
    this.hosts = List.of("127.0.0.1" + suffix, "localhost" + suffix);
  }

  /** Returns 128 random bits. */
  public static String randomId() {
    byte[] bytes = new byte[16];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  public String token() {
    return token;
  }

  boolean isToken(String text) {
    return MessageDigest.isEqual(token.getBytes(UTF_8), text.getBytes(UTF_8));
  }

  /**
   * Tells whether a request is for this server by its own name, and comes from its own page or from
   * the user. A site whose name has been pointed at 127.0.0.1 sends another Host. A link on another
   * site may open the page, which changes nothing and which that site cannot read.
   */
  boolean allows(String method, Headers headers) {
    List<String> host = headers.getOrDefault("Host", List.of());
    if (host.size() != 1 || !hosts.contains(host.get(0))) {
      return false;
    }
    String origin = headers.getFirst("Origin");
    if (origin != null || !method.equals("GET")) {
      return ("http://" + host.get(0)).equals(origin);
    }
    String site = headers.getFirst("Sec-Fetch-Site");
    return site == null
        || site.equals("same-origin")
        || site.equals("none")
        || "document".equals(headers.getFirst("Sec-Fetch-Dest"));
  }
}
