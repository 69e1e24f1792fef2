package com.dbw.jdbc.internal.proxy;

import com.dbw.spi.StatementFeed;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * Tells listeners that come and go of each statement. Unlike the {@link StatementTimer} it keeps no
 * parameters, so it also serves statements that were prepared before a listener came.
 */
public final class StatementBroadcast implements StatementFeed {
  private final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
  private final boolean showsText;

  public StatementBroadcast(boolean showsText) {
    this.showsText = showsText;
  }

  @Override
  public void add(Consumer<String> listener) {
    listeners.add(listener);
  }

  @Override
  public void remove(Consumer<String> listener) {
    listeners.remove(listener);
  }

  boolean hasListeners() {
    return !listeners.isEmpty();
  }

  void tell(String sql) {
    listeners.forEach(listener -> listener.accept(showsText ? sql : ""));
  }
}
