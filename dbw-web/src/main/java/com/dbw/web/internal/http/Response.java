package com.dbw.web.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Consumer;

/** What a request is answered with. */
@FunctionalInterface
public interface Response {
  /** Sends it. An exception before the first byte leaves room for another response. */
  void send(HttpExchange exchange) throws IOException;

  static Response html(String text) {
    return text(200, "text/html", text);
  }

  static Response text(int status, String type, String text) {
    return exchange -> {
      byte[] bytes = text.getBytes(UTF_8);
      exchange.getResponseHeaders().remove("Content-Disposition");
      exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
      exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
    };
  }

  /** Returns a download of any size. The name is reduced to characters that every system allows. */
  static Response file(String type, String name, Consumer<OutputStream> writer) {
    return exchange -> {
      exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
      exchange
          .getResponseHeaders()
          .set("Content-Disposition", "attachment; filename=" + name.replaceAll("[^\\w.-]+", "-"));
      OutputStream body =
          new OutputStream() {
            @Override
            public void write(int oneByte) throws IOException {
              write(new byte[] {(byte) oneByte}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
              if (exchange.getResponseCode() < 0) {
                exchange.sendResponseHeaders(200, 0);
              }
              exchange.getResponseBody().write(bytes, offset, length);
            }
          };
      writer.accept(body);
      body.write(new byte[0]);
    };
  }
}
