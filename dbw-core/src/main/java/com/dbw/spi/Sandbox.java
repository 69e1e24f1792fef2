package com.dbw.spi;

import java.util.List;

/**
 * A throwaway database with sample data, for {@code dbw demo}. A dialect offers one as a {@link
 * java.util.ServiceLoader} service.
 */
public interface Sandbox {

  /** Starts the database and loads the sample. */
  Running start();

  /** A started sandbox. */
  interface Running extends AutoCloseable {

    /** Returns a URL by which both dbw and the database's own client reach it. */
    String url();

    /** Returns a command line with which the user can make a change of their own. */
    String exampleCommand();

    /** Returns the demo's steps, in order. */
    List<Scene> scenes();

    /** Stops the database and deletes its files. May be called twice, and from any thread. */
    @Override
    void close();
  }

  /**
   * One step of the demo.
   *
   * @param action commits the step's changes
   */
  record Scene(String title, Runnable action) {}
}
