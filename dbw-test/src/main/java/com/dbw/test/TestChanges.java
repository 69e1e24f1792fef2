package com.dbw.test;

import com.dbw.Changes;
import java.sql.Connection;
import java.util.function.UnaryOperator;
import org.assertj.core.api.AssertProvider;

/**
 * What one test has changed so far, counted from the start of the test method or dynamic test. A
 * test, before-each or after-each method gets it as a parameter. Thread-safe.
 */
public final class TestChanges implements AssertProvider<ChangesAssert> {
  private final RunningTest test;

  TestChanges(RunningTest test) {
    this.test = test;
  }

  /** Returns the changes up to now. */
  public Changes changes() {
    return test.read().changes();
  }

  /** Lets AssertJ's own {@code assertThat} take these changes. */
  @Override
  public ChangesAssert assertThat() {
    return new ChangesAssert(ChangesReader.live(test::read, test.facts()));
  }

  /** Leaves the changes so far out of later assertions. They are still taken back. */
  public void startOver() {
    test.startOver();
  }

  /** Also sees what a connection has not committed, for a test that rolls back. */
  public void including(Connection connection) {
    test.include(connection);
  }

  /** Sees and takes back only the transactions that carry a tag. */
  public void onlyTag(String tag) {
    test.only(changes -> changes.byTag(tag), transaction -> tag.equals(transaction.tag()));
  }

  /** Like {@link DbwExtension#only}, for this test. Tests that run beside it leave these alone. */
  public void only(UnaryOperator<Changes> narrowing) {
    test.only(narrowing);
  }

  /**
   * Returns a connection that is this test's alone, the same one each time. This test sees its
   * changes, committed or not, and no other test does. Closing it does nothing: after the test, it
   * is rolled back and closed.
   */
  public Connection connect() {
    Connection target = test.connect();
    return Proxies.of(
        Connection.class,
        (proxy, method, arguments) ->
            method.getName().equals("close") ? null : method.invoke(target, arguments));
  }
}
