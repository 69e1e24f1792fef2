package com.dbw.jdbc;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One call that executed a statement or a batch.
 *
 * @param sql the application's text, those of a plain batch joined by semicolons; null under a mask
 * @param parameters for each entry of a prepared statement's batch, or for its one execution, the
 *     values as they were set, by number (or name, in a call); empty under a mask
 * @param duration as the application saw it, dbw's own work included
 * @param sqlState that of the exception, if it failed
 */
public record Execution(
    @Nullable String sql,
    List<Map<Object, @Nullable Object>> parameters,
    Duration duration,
    @Nullable String sqlState) {}
