package com.dbw.oracle;

import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.config.Target;
import com.dbw.contract.Tap;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Loads dbw afresh, with this JVM's H2 and no jOOQ. */
public final class WithoutJooq extends URLClassLoader {

  WithoutJooq() throws MalformedURLException {
    super(new URL[0], getPlatformClassLoader());
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!Path.of(entry).getFileName().toString().startsWith("jooq-")) {
        addURL(Path.of(entry).toUri().toURL());
      }
    }
  }

  /** Starts a watch and ends it as the CLI does. Returns how many tables had a trigger. */
  public static int watch(String url) {
    try (Session session = new Tap().start(Target.ofUrl(url), new Selection.Nothing())) {
      return session.triggers().get(0).remove();
    }
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    return name.startsWith("org.h2.") ? Class.forName(name) : super.findClass(name);
  }
}
