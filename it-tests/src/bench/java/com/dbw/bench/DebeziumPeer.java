package com.dbw.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.util.Properties;

/**
 * Debezium embedded, tuned for speed, printing JSON lines. Takes host, port, database, password.
 */
public final class DebeziumPeer {
  private DebeziumPeer() {}

  public static void main(String[] args) throws Exception {
    Properties settings = new Properties();
    settings.load(
        new StringReader(
            """
            name=peer
            connector.class=io.debezium.connector.postgresql.PostgresConnector
            offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore
            topic.prefix=peer
            plugin.name=pgoutput
            snapshot.mode=no_data
            poll.interval.ms=5
            max.batch.size=8192
            max.queue.size=32768
            converter.schemas.enable=false
            database.user=postgres
            database.hostname=%s
            database.port=%s
            database.dbname=%3$s
            slot.name=%3$s
            database.password=%4$s
            """
                .formatted(args[0], args[1], args[2], args[3])));
    PrintStream out =
        new PrintStream(
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16),
            false,
            UTF_8);
    DebeziumEngine.create(Json.class)
        .using(settings)
        .notifying(
            (events, committer) -> {
              for (ChangeEvent<String, String> event : events) {
                out.println(event.value());
                committer.markProcessed(event);
              }
              out.flush();
              committer.markBatchFinished();
            })
        .build()
        .run();
  }
}
