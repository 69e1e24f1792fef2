package com.dbw.internal.history;

import java.time.Instant;
import java.util.Set;

/**
 * A place in one database's history.
 *
 * @param no the last operation before it
 * @param at the database's clock when it was taken
 * @param pastGaps the ids of the stored gaps before it
 * @param lastSchemaChange the id of the last stored schema change before it
 */
public record Position(
    String lineage, long no, Instant at, Set<String> pastGaps, long lastSchemaChange) {}
