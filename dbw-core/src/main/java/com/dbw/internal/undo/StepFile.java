package com.dbw.internal.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.dbw.DbwException;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Value;
import com.dbw.spi.Replay.Step;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Steps that can be read in either direction. All but the last few megabytes wait in a temporary
 * file, which only this user can read, and which has no name on systems that allow that.
 */
public final class StepFile implements AutoCloseable {
  private static final long BLOCK_BYTES = 4 << 20;
  private static final int BYTES_PER_VALUE = 64;
  private static final int NO_VALUE = -1;
  private static final List<Value.Absent> ABSENT = List.of(Value.Absent.values());

  private final List<Block> blocks = new ArrayList<>();
  private final List<Step> recent = new ArrayList<>();
  private @Nullable FileChannel file;
  private long recentBytes;
  private long size;

  private record Block(long position, List<Table> tables) {}

  public void add(Step step) {
    recent.add(step);
    recentBytes += weight(step.from()) + weight(step.to());
    size++;
    if (recentBytes > BLOCK_BYTES) {
      try {
        writeBlock();
      } catch (IOException e) {
        throw failed(e);
      }
    }
  }

  public long size() {
    return size;
  }

  /** Returns the steps as they were added, or each reversed and the last one first. */
  public Iterator<Step> iterator(boolean backwards) {
    return new Iterator<>() {
      private int blocksRead;
      private Iterator<Step> current = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        while (!current.hasNext() && blocksRead <= blocks.size()) {
          List<Step> steps = block(backwards ? blocks.size() - blocksRead : blocksRead);
          blocksRead++;
          if (backwards) {
            Collections.reverse(steps);
            steps.replaceAll(Step::reversed);
          }
          current = steps.iterator();
        }
        return current.hasNext();
      }

      @Override
      public Step next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return current.next();
      }
    };
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw failed(e);
    }
  }

  private static long weight(@Nullable Row row) {
    long bytes = BYTES_PER_VALUE;
    for (Value value : row == null ? List.<Value>of() : row.values()) {
      bytes += BYTES_PER_VALUE + value.toString().length();
    }
    return bytes;
  }

  private void writeBlock() throws IOException {
    if (file == null) {
      file = FileChannel.open(Files.createTempFile("dbw", null), READ, WRITE, DELETE_ON_CLOSE);
    }
    blocks.add(new Block(file.size(), recent.stream().map(Step::table).toList()));
    DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(Channels.newOutputStream(file.position(file.size()))));
    for (Step step : recent) {
      out.writeLong(step.no());
      write(out, step.from());
      write(out, step.to());
    }
    out.flush();
    recent.clear();
    recentBytes = 0;
  }

  private static void write(DataOutputStream out, @Nullable Row row) throws IOException {
    out.writeBoolean(row != null);
    for (Value value : row == null ? List.<Value>of() : row.values()) {
      byte[] bytes = value instanceof Value.Text text ? text.text().getBytes(UTF_8) : new byte[0];
      out.writeInt(value instanceof Value.Absent ? NO_VALUE - ABSENT.indexOf(value) : bytes.length);
      out.write(bytes);
    }
  }

  private List<Step> block(int index) {
    if (index == blocks.size()) {
      return new ArrayList<>(recent);
    }
    try {
      FileChannel at = Objects.requireNonNull(file).position(blocks.get(index).position);
      DataInputStream in =
          new DataInputStream(new BufferedInputStream(Channels.newInputStream(at)));
      List<Step> steps = new ArrayList<>();
      for (Table table : blocks.get(index).tables) {
        steps.add(new Step(in.readLong(), table, read(in, table), read(in, table)));
      }
      return steps;
    } catch (IOException e) {
      throw failed(e);
    }
  }

  private static @Nullable Row read(DataInputStream in, Table table) throws IOException {
    if (!in.readBoolean()) {
      return null;
    }
    Value[] values = new Value[table.columns().size()];
    for (int i = 0; i < values.length; i++) {
      int length = in.readInt();
      values[i] =
          length <= NO_VALUE
              ? ABSENT.get(NO_VALUE - length)
              : new Value.Text(new String(in.readNBytes(length), UTF_8));
    }
    return new Row(table, List.of(values));
  }

  private static DbwException failed(IOException cause) {
    return new DbwException(
        "Cannot use a temporary file (%s). Make room in %s."
            .formatted(cause.getMessage(), System.getProperty("java.io.tmpdir")),
        cause);
  }
}
