package com.dbw.it.api;

import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs work on several threads at once, and throws the first failure. */
final class Threads {
  private Threads() {}

  static void run(int count, IntConsumer work) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      var tasks =
          IntStream.range(0, count)
              .<Callable<Object>>mapToObj(i -> Executors.callable(() -> work.accept(i)));
      for (Future<Object> result : threads.invokeAll(tasks.toList())) {
        result.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }
}
