package com.dbw.internal.connection;

import com.dbw.UsageException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/** Loads a {@code driverPath} jar. Its classes take precedence over those that dbw brings. */
final class JarFirstLoader extends URLClassLoader {

  JarFirstLoader(Path jar, ClassLoader parent) {
    super(new URL[] {locate(jar)}, parent);
  }

  private static URL locate(Path jar) {
    try {
      new JarFile(jar.toFile()).close(); // else a damaged jar would be passed over in silence
      return jar.toUri().toURL();
    } catch (IOException e) {
      throw new UsageException(
          "driverPath %s is not a jar (%s). Download it again.".formatted(jar, e.getMessage()), e);
    }
  }

  /** A driver reads its defaults and its messages from resources, which must be of its version. */
  @Override
  public @Nullable URL getResource(String name) {
    URL own = findResource(name);
    return own != null ? own : super.getResource(name);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    // The types that dbw and a dialect exchange must be the same on both sides.
    boolean shared = name.startsWith("com.dbw.") || name.matches("(javax?|org\\.slf4j)\\..*");
    if (shared || findResource(name.replace('.', '/') + ".class") == null) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }
}
