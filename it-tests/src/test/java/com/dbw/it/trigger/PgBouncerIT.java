package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.Baseline;
import com.dbw.Capture;
import com.dbw.Changes;
import com.dbw.Watcher;
import com.dbw.config.Target;
import com.dbw.contract.HistoryContract;
import com.dbw.contract.Subject;
import com.dbw.contract.UndoContract;
import com.dbw.it.support.PostgresSubject;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.it.support.Waiting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The whole contract, with dbw behind PgBouncer in transaction mode. */
class PgBouncerIT implements HistoryContract, UndoContract {
  private static final Path PROGRAM = Path.of("/usr/sbin/pgbouncer");

  @Override
  public Subject createSubject() throws IOException {
    assumeTrue(Files.isExecutable(PROGRAM), "PgBouncer is not installed");
    return new Pooled(TestServer.shared().createDatabase());
  }

  /** On a direct connection it would have prepared its statements by the end. */
  @Test
  void aWatcherUndoesAgainAndAgain() throws Exception {
    try (Pooled pooled = (Pooled) createSubject()) {
      pooled.execute("create table part (id serial primary key)");
      try (Watcher watcher = Watcher.open(pooled.url(), null, null)) {
        for (int i = 0; i < 4; i++) {
          Capture capture = watcher.start();
          Baseline baseline = capture.baseline();
          pooled.execute("insert into part default values");
          Changes changes = capture.changes();
          assertThat(changes.operations().get(0).key()).hasToString("{id=1}");
          watcher.undo(changes);
          baseline.windBackSequences(List.of());
        }
      }
    }
  }

  private static final class Pooled extends PostgresSubject {
    private final Path config = Files.createTempFile("pgbouncer", ".ini");
    private final Process pooler;
    private final int port;

    Pooled(TestDatabase database) throws IOException {
      super(database);
      try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        port = free.getLocalPort();
      }
      // Round robin over a few connections, each reset after every transaction: no state survives.
      Files.writeString(
          config,
          """
          [databases]
          %s = host=%s port=%d user=%s password=%s
          [pgbouncer]
          listen_addr = 127.0.0.1
          listen_port = %d
          unix_socket_dir =
          auth_type = any
          pool_mode = transaction
          server_round_robin = 1
          min_pool_size = 3
          server_reset_query_always = 1
          """
              .formatted(
                  database.name(),
                  database.server().host(),
                  database.port(),
                  database.owner(),
                  database.password(),
                  port));
      List<String> command = new ArrayList<>(List.of(PROGRAM.toString(), config.toString()));
      if (System.getProperty("user.name").equals("root")) {
        command.addAll(1, List.of("-u", "nobody"));
      }
      pooler =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
      Waiting.until("PgBouncer listens", this::listens);
    }

    private boolean listens() {
      try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
        return socket.isConnected();
      } catch (IOException e) {
        return false;
      }
    }

    @Override
    public Target target() {
      return Target.ofUrl(url());
    }

    String url() {
      return "postgresql://%s@127.0.0.1:%d/%s".formatted(database.owner(), port, database.name());
    }

    @Override
    public void close() {
      pooler.destroyForcibly().onExit().join();
      config.toFile().delete();
      super.close();
    }
  }
}
