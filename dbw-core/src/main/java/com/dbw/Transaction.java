package com.dbw;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the operations of one transaction share. A fact that the source does not have is null.
 *
 * @param id the database's own identifier
 * @param at when it made its last change, or when it committed if the source knows that
 * @param user the role that logged in
 * @param app the connection's application name
 * @param client the address that the connection came from
 * @param session the database's identifier of the connection
 * @param tag the label that the application gave the transaction
 */
public record Transaction(
    Database database,
    String id,
    Instant at,
    @Nullable String user,
    @Nullable String app,
    @Nullable String client,
    @Nullable String session,
    @Nullable String tag) {}
