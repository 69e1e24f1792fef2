package com.dbw.jdbc.follow;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A call to the driver, on the application's behalf. */
public interface Call {
  @Nullable Object run() throws SQLException;
}
