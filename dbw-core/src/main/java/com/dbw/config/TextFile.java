package com.dbw.config;

import com.dbw.UsageException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/** Reads a small file that people write by hand: UTF-8, or UTF-16 with a byte-order mark. */
final class TextFile {
  static final int MOST_BYTES = 1 << 20;

  private TextFile() {}

  static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new UsageException(
            file
                + ": dbw reads such a file up to 1 MB. Shorten it: in a config, with globs for tables.");
      }
      StringWriter text = new StringWriter();
      try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes))) {
        reader.transferTo(text);
      }
      return text.toString();
    } catch (CharacterCodingException e) {
      throw new UsageException(file + ": the file is not in UTF-8. Save it as UTF-8.", e);
    } catch (NoSuchFileException e) {
      throw new UsageException(file + ": there is no such file. Check the path.", e);
    } catch (AccessDeniedException e) {
      throw new UsageException(file + ": you may not read this file. Check its permissions.", e);
    } catch (IOException e) {
      throw new UsageException(
          "%s: cannot read it (%s). Name a text file.".formatted(file, e.getMessage()), e);
    }
  }
}
