package com.dbw.jdbc.internal.capture;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A call to the driver, on the application's behalf. */
public interface DriverCall {
  @Nullable Object run() throws SQLException;
}
