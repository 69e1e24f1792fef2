package com.dbw.internal.connection;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Dialect;
import com.dbw.spi.Endpoint;
import com.dbw.spi.Link;
import com.dbw.spi.TriggerCapture;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

public class DialectsTest {

  @Test
  void twoDialectsThatClaimAUrlAreBothNamed(@TempDir Path dir) throws IOException {
    Files.write(
        Files.createDirectories(dir.resolve("META-INF/services")).resolve(Dialect.class.getName()),
        List.of(First.class.getName(), Second.class.getName()));
    try (var loader =
        new URLClassLoader(new URL[] {dir.toUri().toURL()}, getClass().getClassLoader())) {
      Dialects dialects = new Dialects(loader);

      assertThatThrownBy(() -> dialects.find(DatabaseConfig.ofUrl("shared://a:hush@h", null, null)))
          .isInstanceOf(UsageException.class)
          .hasMessageContainingAll(First.class.getName(), Second.class.getName(), "'shared:'")
          .hasMessageNotContaining("hush");
    }
  }

  @Test
  void aMissingDialectIsNamedByItsArtifact() {
    Dialects none = new Dialects(ClassLoader.getPlatformClassLoader());

    assertThatThrownBy(() -> none.find(DatabaseConfig.ofUrl("jdbc:postgresql://h/d", null, null)))
        .hasMessageEndingWith("Installed: none. Add the Maven artifact com.dbw:dbw-postgres.");
    assertThatThrownBy(() -> none.find(DatabaseConfig.ofUrl("jdbc:h2:mem:d", null, null)))
        .hasMessageEndingWith("Add the Maven artifact com.dbw:dbw-h2.");
  }

  public static class First implements Dialect {
    @Override
    public String type() {
      return getClass().getSimpleName().toLowerCase(Locale.ROOT);
    }

    @Override
    public boolean accepts(String url) {
      return url.startsWith("shared:");
    }

    @Override
    public Endpoint endpoint(DatabaseConfig config) {
      throw new AssertionError();
    }

    @Override
    public DatabaseException explain(SQLException error, String place) {
      throw new AssertionError();
    }

    @Override
    public TriggerCapture triggers(Link link) {
      throw new AssertionError();
    }
  }

  public static class Second extends First {}
}
