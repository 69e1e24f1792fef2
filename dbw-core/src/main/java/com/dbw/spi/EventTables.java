package com.dbw.spi;

/**
 * Makes a kind of database a destination of {@code dbw copy}. A dialect offers it as a {@link
 * java.util.ServiceLoader} service.
 */
public interface EventTables {

  /** Returns the {@link Dialect#type()} that this is for. */
  String type();

  /**
   * Finds or creates a table, and sees to it that no watch captures it.
   *
   * @param name as the user typed it, with or without a schema
   */
  EventTable open(Link link, String name);
}
