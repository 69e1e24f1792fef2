package com.dbw.it.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;

/** Runs test classes in a JUnit run of their own. */
final class JUnitRun {
  private JUnitRun() {}

  /** Checks how many tests ran, and returns the failures. */
  static List<Throwable> failures(int tests, Class<?>... classes) {
    return failures(Map.of(), tests, classes);
  }

  static List<Throwable> failures(Map<String, String> settings, int tests, Class<?>... classes) {
    String parallel = "junit.jupiter.execution.parallel.";
    var results =
        EngineTestKit.engine("junit-jupiter")
            .configurationParameters(settings)
            .configurationParameter(parallel + "enabled", "true")
            .configurationParameter(parallel + "config.strategy", "fixed")
            .configurationParameter(parallel + "config.fixed.parallelism", "4")
            .selectors(
                Arrays.stream(classes)
                    .map(each -> selectClass(each))
                    .toArray(DiscoverySelector[]::new))
            .execute();
    assertThat(results.testEvents().finished().count()).isEqualTo(tests);
    return results.allEvents().failed().stream()
        .map(
            event ->
                event.getRequiredPayload(TestExecutionResult.class).getThrowable().orElseThrow())
        .toList();
  }
}
