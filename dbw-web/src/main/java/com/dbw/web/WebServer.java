package com.dbw.web;

import com.dbw.DbwException;
import com.dbw.Output;
import com.dbw.Session;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.web.internal.http.RequestGuard;
import com.dbw.web.internal.http.Router;
import com.dbw.web.internal.page.Pages;
import com.dbw.web.internal.source.Databases;
import com.dbw.web.internal.view.Templates;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * The web page of {@code dbw ui}, on the loopback address.
 *
 * <pre>{@code
 * try (WebServer server = WebServer.listen(OptionalInt.empty())) {
 *   Feed feed = session.follow(new Selection.Nothing(), Duration.ofMillis(500));
 *   feed.run(server.serve(session, targets, Session::builder, view, view.withSecretsMasked()));
 * }
 * }</pre>
 */
public final class WebServer implements AutoCloseable {
  /** With the same port in each run, a browser keeps its bookmarks and its theme. */
  private static final int USUAL_PORT = 4329;

  private static final int THREADS = 32;

  private final HttpServer server;
  private final RequestGuard guard;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(
          THREADS,
          work -> {
            Thread thread = new Thread(work, "dbw-web");
            thread.setDaemon(true);
            return thread;
          });
  private Runnable closeSessions = () -> {};

  private WebServer(HttpServer server) {
    this.server = server;
    this.guard = new RequestGuard(server.getAddress().getPort());
    server.setExecutor(threads);
    server.start();
  }

  /**
   * Takes a port, and answers nothing until {@link #serve}.
   *
   * @param port 0 for any that is free. Without one it is 4329 if that is free, and otherwise any
   */
  public static WebServer listen(OptionalInt port) {
    // Otherwise the body of each response waits 40 ms for the acknowledgement of its headers.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
      return new WebServer(
          HttpServer.create(new InetSocketAddress(loopback, port.orElse(USUAL_PORT)), 0));
    } catch (IOException e) {
      if (e instanceof BindException && port.isEmpty()) {
        return listen(OptionalInt.of(0));
      }
      throw new DbwException(
          "Cannot listen on port %d (%s). Choose another with --port."
              .formatted(port.orElse(USUAL_PORT), e.getMessage()),
          e);
    }
  }

  /**
   * Begins to answer, and returns the output for the session's live feed.
   *
   * @param live has started, on these targets and with this view
   * @param builders for the further sessions through which the page reads, and takes changes back
   * @param view what the page shows. It has no filter, since the page sets its own
   * @param shared what an export shows
   */
  public Output serve(
      Session live,
      List<Target> targets,
      Function<List<Target>, Session.Builder> builders,
      View view,
      View shared) {
    Templates templates = new Templates();
    Databases databases = new Databases(live, targets, builders, view, shared);
    Pages pages = new Pages(databases, templates, out -> new HtmlFormat(out, false));
    closeSessions =
        () -> {
          pages.close();
          databases.close();
        };
    Router router = new Router(guard, templates);
    pages.addTo(router);
    server.createContext("/", router);
    // While the browser starts, this connects, counts the activity, and compiles the templates.
    for (String path : List.of("", "parts/list", "parts/pane", "parts/chart")) {
      threads.execute(() -> router.warmUp(path));
    }
    return databases;
  }

  /** Returns the address of the page. Whoever has it can read and take back every change. */
  public URI address() {
    return URI.create(
        "http://127.0.0.1:%d/%s/".formatted(server.getAddress().getPort(), guard.token()));
  }

  /** Stops answering, and disconnects the page's own sessions. It may be called twice. */
  @Override
  public void close() {
    if (threads.isShutdown()) {
      return;
    }
    server.stop(0);
    threads.shutdownNow();
    try {
      // An undo that is under way needs the triggers, which the caller may be about to remove.
      var unused = threads.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    closeSessions.run();
  }
}
