package com.dbw.copy;

import java.util.function.Consumer;

/** What the readers and the writer of one copy were asked for. See {@link Copy.Builder}. */
record Settings(
    Subscriptions subscriptions, boolean fromStart, boolean oneOff, Consumer<String> messages) {}
