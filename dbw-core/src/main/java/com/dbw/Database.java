package com.dbw;

/**
 * The database in which a change was made.
 *
 * @param name its label: the config's {@code name}, or the database's own
 * @param type the dialect's name, as in a config's {@code type}
 */
public record Database(String name, String type) {}
