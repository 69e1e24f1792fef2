package com.dbw.internal.names;

import com.dbw.TableName;
import java.util.Set;

/**
 * The names by which a list can mean one table.
 *
 * @param own its present and past names
 * @param ancestors the tables that it inherits from
 */
public record TableNames(Set<TableName> own, Set<TableName> ancestors) {}
