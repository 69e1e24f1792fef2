package com.dbw.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.DbwException;
import com.dbw.spi.EventTable.Checkpoint;
import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Stamp;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URL;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Subscribes to an event service, and again after the last offsets whenever the answer breaks. */
final class ServiceReader implements Runnable {
  private static final Duration CONNECTING = Duration.ofSeconds(10);
  private static final Duration SILENCE = Duration.ofSeconds(60);
  private static final Duration ONE_OFF_SILENCE = Duration.ofSeconds(5);

  /**
   * The protocol cannot say "caught up". A keep-alive after this long without events counts as
   * that.
   */
  private static final Duration LULL = Duration.ofSeconds(1);

  private final URL url;
  private final CopySettings settings;
  private final ForeignEvents events;
  private final Retries retries;
  private final BatchQueue batches;
  private final String filter;

  /** Each source's last offset that is stored, or on its way to the table. */
  private final Map<String, Long> offsets = new TreeMap<>();

  private boolean everAnswered;
  private byte[] lastFragment = {};

  ServiceReader(URL url, CopyContext context) {
    this.url = url;
    this.settings = context.settings();
    this.events = new ForeignEvents(context, url.toString());
    this.retries = new Retries(settings);
    this.batches = context.batches();
    this.filter = Progress.filterId(settings.subscriptions().canonical());
    for (Checkpoint checkpoint : context.progress().checkpoints().orElse(List.of())) {
      if (checkpoint.filter().equals(filter) && !settings.fromStart()) {
        offsets.put(checkpoint.source(), checkpoint.position().psn());
        context.progress().resume(checkpoint);
      }
    }
  }

  @Override
  public void run() {
    while (!Thread.currentThread().isInterrupted()) {
      try {
        subscribe();
        return;
      } catch (IOException e) {
        DbwException error = new DbwException("No events from %s: %s.".formatted(url, cause(e)), e);
        if (settings.oneOff() && !everAnswered) {
          throw new DbwException(error.getMessage() + " Check the URL, and that it is running.", e);
        }
        retries.awaitRetry(error);
      }
    }
  }

  private static String cause(IOException error) {
    return error instanceof UnknownHostException
        ? "the host is not known"
        : String.valueOf(error.getMessage());
  }

  /** Returns when the copy is over. An IOException asks for another attempt. */
  private void subscribe() throws IOException {
    HttpURLConnection http = (HttpURLConnection) url.openConnection();
    try {
      http.setConnectTimeout((int) CONNECTING.toMillis());
      http.setReadTimeout((int) (settings.oneOff() ? ONE_OFF_SILENCE : SILENCE).toMillis());
      http.setInstanceFollowRedirects(false);
      http.setRequestProperty("Content-Type", "application/json");
      http.setRequestProperty("Accept", "application/x-ndjson, application/json, */*");
      http.setDoOutput(true);
      try (OutputStream body = http.getOutputStream()) {
        body.write(request().getBytes(UTF_8));
      }
      int status = http.getResponseCode();
      everAnswered = true;
      if (status != HttpURLConnection.HTTP_OK) {
        throw failure(reason(http), status);
      }
      read(new LineReader(http.getInputStream(), url.toString()));
    } finally {
      http.disconnect();
    }
  }

  private String request() {
    return offsets.entrySet().stream()
        .map(offset -> Json.quote(offset.getKey()) + ":" + offset.getValue())
        .collect(
            Collectors.joining(
                ",",
                "{\"lowerBound\":{",
                "},\"subscriptions\":" + settings.subscriptions().json() + "}"));
  }

  private void read(LineReader lines) throws IOException {
    long lastEvent = System.nanoTime();
    try {
      while (lines.next() && !Thread.currentThread().isInterrupted()) {
        if (!lines.isBlank()) {
          take(lines);
          lastEvent = System.nanoTime();
        } else if (settings.oneOff() && System.nanoTime() - lastEvent > LULL.toNanos()) {
          return;
        }
        retries.end();
      }
    } catch (SocketTimeoutException e) {
      // Silence may be a dead connection, unless a new one has nothing to say either.
      if (settings.oneOff() && lines.isUntouched()) {
        return;
      }
      throw e;
    }
    if (!settings.oneOff()) {
      throw new IOException("it ended the subscription");
    }
  }

  private void take(LineReader lines) throws IOException {
    EventLine line = EventLine.read(lines);
    if (line instanceof EventLine.Failure failure) {
      throw failure(failure.error(), failure.code());
    }
    // A broken last line is asked for again. If it comes the same way twice, it is rejected.
    if (line instanceof EventLine.Malformed
        && !lines.isTerminated()
        && !Arrays.equals(lastFragment, lines.content())) {
      lastFragment = lines.content();
      throw new IOException("its answer broke off inside a line");
    }
    Entry event = events.take(line, lines);
    if (event != null) {
      long offset = offsets.merge(event.source(), event.psn(), Math::max);
      batches.checkpoint(new Progress.Position(event.source(), filter, new Stamp(offset, 0)));
    }
  }

  private String reason(HttpURLConnection http) throws IOException {
    try (InputStream body = http.getErrorStream()) {
      if (body != null) {
        LineReader lines = new LineReader(body, url.toString());
        if (lines.next() && EventLine.read(lines) instanceof EventLine.Failure failure) {
          return failure.error();
        }
      }
    }
    return "no reason given";
  }

  /** Throws if asking again cannot help. */
  private IOException failure(String reason, long code) {
    String report = "%.500s (code %d)".formatted(reason, code);
    if (code >= 200 && code < 500 && code != 408 && code != 429) {
      throw new DbwException(
          "%s refuses: %s. Check the URL and the subscriptions.".formatted(url, report));
    }
    return new IOException(report);
  }
}
