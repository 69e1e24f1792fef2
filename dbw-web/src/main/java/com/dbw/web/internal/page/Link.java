package com.dbw.web.internal.page;

/**
 * A link, a choice or a filter.
 *
 * @param current whether it is the chosen one among its neighbours
 */
record Link(String label, String href, boolean current) {
  Link(String label, Object href) {
    this(label, href.toString(), false);
  }
}
