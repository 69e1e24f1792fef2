package com.dbw.render.snapshot;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The lines of one changed row.
 *
 * @param rank orders a table's blocks: by the truncates before them, then by kind
 * @param text has a {@link Symbol#PLACE} for each of {@code symbols}
 * @param own the name of the row that it inserts, if that has a generated key
 */
record Block(String table, int rank, String text, List<Symbol> symbols, @Nullable Symbol own) {

  /** Numbers the symbols, new rows by their place and the rest by first mention, and writes all. */
  static void appendAll(List<Block> blocks, StringBuilder out) {
    Map<String, Integer> counts = new HashMap<>();
    for (Block block : blocks) {
      if (block.own != null) {
        number(block.own, counts);
      }
    }
    for (Block block : blocks) {
      out.append('\n');
      int from = 0;
      for (Symbol symbol : block.symbols) {
        int place = block.text.indexOf(Symbol.PLACE, from);
        number(symbol, counts);
        out.append(block.text, from, place).append(symbol);
        from = place + 1;
      }
      out.append(block.text, from, block.text.length());
    }
  }

  private static void number(Symbol symbol, Map<String, Integer> counts) {
    if (symbol.number == 0) {
      symbol.number = counts.merge(symbol.stem, 1, Integer::sum);
    }
  }
}
