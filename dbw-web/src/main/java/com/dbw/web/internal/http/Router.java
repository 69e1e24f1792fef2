package com.dbw.web.internal.http;

import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.render.TerminalText;
import com.dbw.web.internal.view.Templates;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** Passes each request that the guard allows to its handler, and turns errors into messages. */
public final class Router implements HttpHandler {
  /** They hold no data, and the page that asks for the token needs them too. */
  private static final Map<String, String> ASSETS =
      Map.of(
          "diff.css", "text/css",
          "page.css", "text/css",
          "icon.svg", "image/svg+xml",
          "start.js", "text/javascript",
          "main.js", "text/javascript",
          "regions.js", "text/javascript",
          "live.js", "text/javascript",
          "chart.js", "text/javascript",
          "actions.js", "text/javascript",
          "keys.js", "text/javascript");

  private final RequestGuard guard;
  private final Templates templates;
  private final Map<String, Function<Address, Response>> handlers = new HashMap<>();

  private record Problem(String title, String message, boolean mayPass) {}

  public Router(RequestGuard guard, Templates templates) {
    this.guard = guard;
    this.templates = templates;
  }

  /** Adds a handler that changes nothing. */
  public void get(String path, Function<Address, Response> handler) {
    handlers.put("GET " + path, handler);
  }

  /** Adds a handler that only the page itself can call. */
  public void post(String path, Function<Address, Response> handler) {
    handlers.put("POST " + path, handler);
  }

  /** Runs a handler for nobody. An error will show when somebody asks. */
  public void warmUp(String path) {
    try {
      var unused =
          Objects.requireNonNull(handlers.get("GET " + path)).apply(new Address(path, List.of()));
    } catch (DbwException e) {
      LoggerFactory.getLogger(Router.class).debug("Warming up failed", e);
    }
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    RequestGuard.HEADERS.forEach(exchange.getResponseHeaders()::set);
    try {
      route(exchange).send(exchange);
    } catch (RuntimeException e) {
      if (exchange.getResponseCode() >= 0) {
        // The server then cuts the connection, so that half a download cannot pass for a whole one.
        throw e;
      }
      problem(e).send(exchange);
    }
    exchange.close();
  }

  private Response route(HttpExchange exchange) {
    String method = exchange.getRequestMethod();
    if (!guard.allows(method, exchange.getRequestHeaders())) {
      return Response.text(403, "text/plain", "Refused. Open the address that dbw ui printed.\n");
    }
    String[] parts = (exchange.getRequestURI().getRawPath() + "//").split("/", 3);
    String path = parts[2].replaceFirst("/+$", "");
    if (parts[1].equals("assets") && ASSETS.containsKey(path)) {
      return Response.text(200, ASSETS.get(path), Templates.asset(path));
    } else if (!guard.isToken(parts[1])) {
      return Response.text(403, "text/html", templates.render("locked", Map.of()));
    } else if (exchange.getRequestURI().getRawPath().equals("/" + parts[1])) {
      // Relative links need the slash.
      exchange.getResponseHeaders().set("Location", parts[1] + "/");
      return Response.text(302, "text/plain", "");
    }
    Function<Address, Response> handler = handlers.get(method + " " + path);
    return handler == null
        ? Response.text(404, "text/plain", "No such page. Open the address that dbw ui printed.\n")
        : handler.apply(Address.parse(path, exchange.getRequestURI().getRawQuery()));
  }

  private Response problem(RuntimeException error) {
    String message = TerminalText.escape(String.valueOf(error.getMessage()));
    if (error instanceof UsageException) {
      return problem(400, new Problem("That cannot be shown", message, false));
    } else if (error instanceof DbwException) {
      return problem(503, new Problem("dbw could not read this", message, true));
    }
    LoggerFactory.getLogger(Router.class).debug("A request failed", error);
    // Its message is not known to respect the masks.
    String kind = error.getClass().getName();
    return problem(
        500,
        new Problem(
            "Something went wrong", kind + ". Start dbw ui with -d for the stack trace.", true));
  }

  private Response problem(int status, Problem problem) {
    return Response.text(status, "text/html", templates.render("problem", problem));
  }
}
