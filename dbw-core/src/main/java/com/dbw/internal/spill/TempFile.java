package com.dbw.internal.spill;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.dbw.DbwException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * A temporary file, made when first written to. Only this user can read it, and on systems that
 * allow that it has no name, so nothing stays behind after a crash.
 */
public final class TempFile implements AutoCloseable {
  private @Nullable FileChannel file;
  private long size;

  public long size() {
    return size;
  }

  /** Sets room aside at the end, and returns its position. */
  public long reserve(int length) {
    size += length;
    return size - length;
  }

  /** Writes at the end, and returns the position. */
  public long append(byte[] bytes, int length) {
    long position = reserve(length);
    write(position, ByteBuffer.wrap(bytes, 0, length));
    return position;
  }

  public void write(long position, ByteBuffer bytes) {
    try {
      for (long at = position; bytes.hasRemaining(); ) {
        at += file().write(bytes, at);
      }
    } catch (IOException e) {
      throw failed(e);
    }
  }

  /** Fills the start of an array. */
  public void read(long position, byte[] into, int length) {
    try {
      ByteBuffer buffer = ByteBuffer.wrap(into, 0, length);
      while (buffer.hasRemaining()) {
        if (file().read(buffer, position + buffer.position()) < 0) {
          throw new IOException("it is shorter than was written");
        }
      }
    } catch (IOException e) {
      throw failed(e);
    }
  }

  /** Returns zeroed memory outside the heap, which the system may page out to this file. */
  public ByteBuffer mapBytes(int length) {
    long start = size;
    // Written first, since a full disk would otherwise fail some later access to the memory.
    byte[] zeros = new byte[1 << 16];
    while (size < start + length) {
      append(zeros, zeros.length);
    }
    try {
      return file()
          .map(FileChannel.MapMode.READ_WRITE, start, length)
          .order(ByteOrder.nativeOrder());
    } catch (IOException e) {
      throw failed(e);
    }
  }

  /** Like {@link #mapBytes}, for a number of longs. */
  public LongBuffer map(int longs) {
    return mapBytes(Math.multiplyExact(Long.BYTES, longs)).asLongBuffer();
  }

  /** Gives the room back. The file may be used again, but not the memory that was mapped. */
  @Override
  public void close() {
    try (FileChannel open = file) {
      file = null;
      size = 0;
      if (open != null) {
        // A mapping would hold the room until the garbage collector finds it.
        open.truncate(0);
      }
    } catch (IOException ignored) {
      // Windows shortens no file that is mapped, and deletes it once the mapping is gone.
    }
  }

  private FileChannel file() throws IOException {
    if (file == null) {
      file = FileChannel.open(Files.createTempFile("dbw", null), READ, WRITE, DELETE_ON_CLOSE);
    }
    return file;
  }

  private static DbwException failed(IOException cause) {
    return new DbwException(
        "Cannot use a temporary file in %s (%s). Make room there, or set java.io.tmpdir to another folder."
            .formatted(System.getProperty("java.io.tmpdir"), cause.getMessage()),
        cause);
  }
}
