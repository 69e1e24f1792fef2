package com.dbw.it.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** An event service on a free loopback port. It gives scripted answers, and repeats the last. */
final class StandInService implements AutoCloseable {
  final List<String> requests = new CopyOnWriteArrayList<>();
  private final List<Answer> answers;
  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** What follows the body. */
  enum Then {
    END,
    KEEP_ALIVE,
    BREAK
  }

  record Answer(int status, String body, Then then) {}

  StandInService(Answer... answers) throws IOException {
    this.answers = List.of(answers);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/api/v1/events/subscribe", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/api/";
  }

  private void answer(HttpExchange exchange) throws IOException {
    Answer answer = answers.get(Math.min(requests.size(), answers.size() - 1));
    requests.add(
        exchange.getRequestMethod()
            + " "
            + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    exchange.sendResponseHeaders(answer.status, 0);
    exchange.getResponseBody().write(answer.body.getBytes(UTF_8));
    exchange.getResponseBody().flush();
    while (answer.then == Then.KEEP_ALIVE && !Thread.currentThread().isInterrupted()) {
      LockSupport.parkNanos(50_000_000);
      exchange.getResponseBody().write('\n');
      exchange.getResponseBody().flush();
    }
    if (answer.then == Then.BREAK) {
      throw new IOException("The server drops the connection of a handler that throws.");
    }
    exchange.close();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    server.stop(0);
  }
}
