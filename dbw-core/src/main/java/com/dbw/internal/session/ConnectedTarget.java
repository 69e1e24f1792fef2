package com.dbw.internal.session;

import com.dbw.Database;
import com.dbw.config.Target;
import com.dbw.internal.source.ChangeSource;
import com.dbw.spi.DatabaseException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A target and its sources: at most one for its tables, and one for each query.
 *
 * @param outage why its database could not be reached; null if it could
 */
public record ConnectedTarget(
    Target target,
    Database database,
    List<ChangeSource> sources,
    @Nullable DatabaseException outage) {}
