package com.dbw;

/**
 * What is committed in a {@link Session}'s sources between {@link Session#record} and {@link #end}.
 * It may be larger than memory, and can be read many times. Until its end, new tables are found and
 * watched in the background.
 */
public interface Recording extends AutoCloseable {

  /** Ends it now. The methods that read come after this. */
  void end();

  /** Sends the changes to an output, and returns their counts. */
  Summary show(Output output);

  /** Like {@link #show}, with each row's changes folded into its first and last state. */
  Summary showNet(Output output);

  /**
   * Prepares to take the changes back, whoever made them.
   *
   * @throws UsageException as {@link Session#requireUndo} does
   */
  Undo undo();

  @Override
  void close();
}
