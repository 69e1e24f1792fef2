package com.dbw.web.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What follows the token in a URL. Links are relative, so that no response holds the token.
 *
 * @param parameters none has an empty value
 */
public record Address(String path, List<Parameter> parameters) {

  /** One part of the query. */
  public record Parameter(String name, String value) {}

  /** Reads a query that is still encoded. */
  public static Address parse(String path, @Nullable String query) {
    Address address = new Address(path, List.of());
    for (String part : query == null ? new String[0] : query.split("&", -1)) {
      String[] pair = part.split("=", 2);
      if (pair.length == 2) {
        address = address.and(URLDecoder.decode(pair[0], UTF_8), URLDecoder.decode(pair[1], UTF_8));
      }
    }
    return address;
  }

  /** Returns a parameter's first value, or an empty one. */
  public String get(String name) {
    return all(name).stream().findFirst().orElse("");
  }

  public List<String> all(String name) {
    return parameters.stream()
        .filter(each -> each.name.equals(name))
        .map(Parameter::value)
        .toList();
  }

  public boolean has(String name) {
    return !get(name).isEmpty();
  }

  /** Returns these parameters with another path. */
  public Address at(String other) {
    return new Address(other, parameters);
  }

  /** Returns this address with a value in place of those that a parameter had. */
  public Address with(String name, Object value) {
    return without(name).and(name, value.toString());
  }

  /** Returns this address with one more value. */
  public Address and(String name, String value) {
    List<Parameter> more = new ArrayList<>(parameters);
    more.add(new Parameter(name, value));
    return value.isEmpty() ? this : new Address(path, List.copyOf(more));
  }

  public Address without(String... names) {
    return keep(each -> !List.of(names).contains(each.name));
  }

  public Address only(Collection<String> names) {
    return keep(each -> names.contains(each.name));
  }

  public Address keep(Predicate<Parameter> test) {
    return new Address(path, parameters.stream().filter(test).toList());
  }

  @Override
  public String toString() {
    String query =
        parameters.stream()
            .map(each -> encode(each.name) + "=" + encode(each.value))
            .collect(joining("&"));
    return (path.isEmpty() ? "./" : path) + (query.isEmpty() ? "" : "?" + query);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("%3A", ":");
  }
}
