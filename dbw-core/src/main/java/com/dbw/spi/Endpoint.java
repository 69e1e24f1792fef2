package com.dbw.spi;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where and how to connect.
 *
 * @param url a JDBC URL without secrets
 * @param properties for the driver; the only place for a password
 * @param place names user, server and database in messages and in a watch's identity
 * @param name the database's label when the config gives none
 * @param defaultSchema where a config's tables are: the schema that it names, as the database
 *     stores that name, or else the default
 */
public record Endpoint(
    String driverClass,
    String url,
    Map<String, String> properties,
    String place,
    String name,
    @Nullable String defaultSchema) {

  public Endpoint {
    properties = Map.copyOf(properties);
  }

  /** Tells whether a password was given. */
  public boolean hasPassword() {
    return properties.containsKey("password");
  }

  /** Returns this endpoint with a password. */
  public Endpoint withPassword(String password) {
    Map<String, String> all = new HashMap<>(properties);
    all.put("password", password);
    return new Endpoint(driverClass, url, all, place, name, defaultSchema);
  }

  @Override
  public String toString() {
    return place;
  }
}
