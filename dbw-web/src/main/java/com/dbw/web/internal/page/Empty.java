package com.dbw.web.internal.page;

import org.jspecify.annotations.Nullable;

/** Says why a view has nothing to show, and what to do. */
record Empty(String title, String advice, @Nullable Link action) {}
