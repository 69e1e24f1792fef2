package com.dbw.postgres.internal.wal;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.undo.SchemaReader;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot;
import com.dbw.postgres.internal.wal.log.CopiedFiles;
import com.dbw.postgres.internal.wal.log.ServerFiles;
import com.dbw.spi.Link;
import com.dbw.spi.LogMining;
import com.dbw.spi.LogMining.Dictionary;
import com.dbw.spi.LogMining.Log;
import com.dbw.spi.LogStream;
import com.dbw.spi.LogicalCapture;
import java.nio.file.Path;
import java.util.List;

/** Mining for PostgreSQL 13 to 18. */
public final class PostgresMining implements LogMining {
  static final String TYPE = "postgresql";

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public Log log(Link link) {
    return new WriteAheadLog(new ServerFiles(link));
  }

  @Override
  public Log log(List<Path> files) {
    return new WriteAheadLog(new CopiedFiles(files));
  }

  @Override
  public LogStream stream(
      Link link, LogicalCapture.Connections connections, LogStream.Listener listener) {
    return new WalStream(link, connections, listener);
  }

  @Override
  public Dictionary dictionary(Link link) {
    Sql sql = new Sql(link);
    return new WalDictionary(CatalogSnapshot.read(link), tables -> SchemaReader.read(sql, tables));
  }

  @Override
  public Dictionary dictionary(Path file) {
    DictionaryFile saved = DictionaryFile.read(file);
    return new WalDictionary(saved.catalog(), saved::schema);
  }
}
