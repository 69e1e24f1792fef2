package com.dbw.postgres.internal.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.postgres.internal.undo.Schema;
import com.dbw.postgres.internal.undo.Schema.ForeignKey;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot;
import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A saved dictionary: JSON, whose names are the components of this record and of those in it. A
 * checksum shows any edit, since a wrong length or type in it would give wrong values.
 */
record DictionaryFile(
    int dbwDictionary,
    CatalogSnapshot catalog,
    List<Relation> relations,
    List<ForeignKey> foreignKeys) {
  static final int VERSION = 1;

  private static final long MAX_SIZE = 1L << 30;
  private static final String CHECKSUM = "checksum";

  static DictionaryFile read(Path file) {
    ObjectMapper mapper = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    try (InputStream in = Files.newInputStream(file)) {
      JsonNode tree = Files.size(file) > MAX_SIZE ? null : mapper.readTree(in);
      if (!(tree instanceof ObjectNode saved) || !saved.path("dbwDictionary").isInt()) {
        throw notOne(file, null);
      } else if (saved.path("dbwDictionary").asInt() > VERSION) {
        throw new UsageException(
            file + " was saved by a newer dbw. Use that one, or save the dictionary again.");
      }
      JsonNode expected = saved.remove(CHECKSUM);
      if (expected == null || expected.asLong() != checksum(mapper, saved)) {
        throw new UsageException(
            file + " was changed after dbw saved it. Use the original, or save it again.");
      }
      return mapper.treeToValue(saved, DictionaryFile.class);
    } catch (JacksonException | CharConversionException e) {
      throw notOne(file, e);
    } catch (IOException e) {
      throw new UsageException(
          "Cannot read the dictionary %s. Check that it is a file that this user may read."
              .formatted(file),
          e);
    }
  }

  void write(OutputStream out) throws IOException {
    ObjectMapper mapper = new ObjectMapper();
    ObjectNode tree = mapper.valueToTree(this);
    mapper.writeValue(out, tree.put(CHECKSUM, checksum(mapper, tree)));
  }

  /** Returns what the server would say of these tables. */
  Schema schema(Collection<TableName> tables) {
    List<ForeignKey> keys =
        foreignKeys.stream()
            .filter(key -> tables.contains(key.child()) || tables.contains(key.parent()))
            .toList();
    Set<TableName> needed = new HashSet<>(tables);
    keys.forEach(key -> needed.add(key.child()));
    return new Schema(
        relations.stream()
            .filter(each -> needed.contains(each.name()))
            .collect(Collectors.toMap(Relation::name, each -> each)),
        keys);
  }

  /** Of the content alone, whatever a tool has done to spaces and the order of keys. */
  private static long checksum(ObjectMapper mapper, JsonNode tree) throws IOException {
    CRC32C crc = new CRC32C();
    crc.update(
        mapper
            .writer()
            .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
            .writeValueAsString(tree)
            .getBytes(UTF_8));
    return crc.getValue();
  }

  private static UsageException notOne(Path file, @Nullable Throwable cause) {
    return new UsageException(
        file + " is not a whole dictionary of at most 1 GB. Make one with --save-dictionary.",
        cause);
  }
}
