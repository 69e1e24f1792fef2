package com.dbw.postgres.internal.wal;

import com.dbw.Database;
import com.dbw.Output;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.postgres.internal.undo.PostgresReplayer;
import com.dbw.postgres.internal.undo.Schema;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot;
import com.dbw.postgres.internal.wal.store.ResultTable;
import com.dbw.spi.Link;
import com.dbw.spi.LogMining;
import com.dbw.spi.LogMining.Visibility;
import com.dbw.spi.Replay;
import com.dbw.spi.Replayer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;

/**
 * The catalog by which the WAL's tuples are decoded.
 *
 * @param schemas what scripts need to know of some tables, from the server or from a file
 */
record WalDictionary(CatalogSnapshot snapshot, Function<Collection<TableName>, Schema> schemas)
    implements LogMining.Dictionary, Replayer {

  @Override
  public Database database() {
    return new Database(snapshot.name(), PostgresMining.TYPE);
  }

  @Override
  public void save(OutputStream out) throws IOException {
    Schema all = schemas.apply(snapshot.tables());
    new DictionaryFile(
            DictionaryFile.VERSION, snapshot, List.copyOf(all.tables().values()), all.foreignKeys())
        .write(out);
  }

  @Override
  public Replayer replayer() {
    return this;
  }

  @Override
  public List<Cascade> cascades(Collection<Table> parents) {
    return schemas.apply(parents.stream().map(Table::name).toList()).cascades();
  }

  @Override
  public void print(Replay replay, Consumer<String> text) {
    PostgresReplayer.print(replay, schemas, text);
  }

  @Override
  public void apply(Replay replay, LongConsumer progress) {
    throw new UsageException("A dictionary is no database. Print the script, and run it.");
  }

  @Override
  public long store(Link into, String table, Visibility shown, Consumer<Output> feed) {
    // Read beforehand, since the reader's thread will be using the server's connection.
    Schema all = schemas.apply(snapshot.tables());
    return ResultTable.fill(
        into, table, shown, name -> Optional.ofNullable(all.tables().get(name)), feed);
  }
}
