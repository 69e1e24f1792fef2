package com.dbw.web.internal.view;

/** How much of a long value is sent. */
public enum Detail {
  /** The changes with some context, and a link to the rest. */
  EXCERPT,
  /** All of it, of which an excerpt shows until the reader unfolds it. */
  FOLDED,
  /** All of it. */
  WHOLE
}
