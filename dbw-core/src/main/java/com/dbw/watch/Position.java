package com.dbw.watch;

import java.util.Set;

/**
 * A place in one database's history.
 *
 * @param no the last operation before it
 * @param pastGaps the ids of the stored gaps before it
 */
public record Position(String lineage, long no, Set<String> pastGaps) {}
