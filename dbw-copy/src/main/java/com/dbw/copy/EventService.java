package com.dbw.copy;

import com.dbw.UsageException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.List;

/** An ActyxOS v1 event service. */
final class EventService extends EventSource {
  private final URL subscribe;

  EventService(String url) {
    // The URL is not repeated, since it may hold a password.
    UsageException bad =
        new UsageException(
            "An event service's URL looks like http://host:4454/api/, with no login and no query.");
    try {
      URI base = new URI(url.endsWith("/") ? url : url + "/");
      if (!url.matches("(?is)https?://[^@?#]*") || base.getRawAuthority() == null) {
        throw bad;
      }
      this.subscribe = base.resolve("v1/events/subscribe").toURL();
    } catch (URISyntaxException | MalformedURLException e) {
      throw bad;
    }
    if (subscribe.getPort() > 0xFFFF) {
      throw bad;
    }
  }

  @Override
  String name() {
    return subscribe.toString();
  }

  @Override
  List<Runnable> start(CopyContext context) {
    return List.of(new ServiceReader(subscribe, context));
  }
}
