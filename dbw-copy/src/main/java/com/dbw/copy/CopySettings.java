package com.dbw.copy;

import java.util.function.Consumer;

/** What the readers and the writer of one copy were asked for. See {@link Copy.Builder}. */
record CopySettings(
    Subscriptions subscriptions, boolean fromStart, boolean oneOff, Consumer<String> messages) {}
