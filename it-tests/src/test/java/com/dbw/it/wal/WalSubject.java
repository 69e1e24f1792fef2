package com.dbw.it.wal;

import com.dbw.config.CaptureMode;
import com.dbw.config.Target;
import com.dbw.it.support.PostgresSubject;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.util.Map;

/** A database under WAL capture, on a server at the default level that keeps no extra WAL. */
final class WalSubject extends PostgresSubject {

  WalSubject(TestServer server) {
    super(server.createDatabase());
  }

  static TestServer startServer() {
    return TestServer.start(
        Map.of("wal_level", "replica", "max_wal_size", "32MB", "min_wal_size", "32MB"));
  }

  static Target target(TestDatabase database) {
    return Target.ofUrl(database.superuserUrl()).withCapture(CaptureMode.WAL);
  }

  @Override
  public Target target() {
    return target(database);
  }
}
