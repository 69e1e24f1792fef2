package com.dbw.render.snapshot;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Puts blocks in an order that depends on what they say, and not on the order of the writes.
 *
 * <p>Most differ in their text. Two orders for Ada may differ only in the lines that refer to them,
 * so blocks and symbols form a graph, in which each node repeatedly takes in the hashes of its
 * neighbours (colour refinement). Those that are still alike can swap places, provided that their
 * lines swap with them. So they are ordered by one walk through the graph.
 */
final class BlockOrder {
  /** A chain of rows that are all alike would take a round for each. The walk orders those. */
  private static final int MOST_ROUNDS = 16;

  private static final Comparator<Block> BY_TEXT =
      Comparator.comparing(Block::table)
          .thenComparingInt(Block::rank)
          .thenComparing(Block::text, BlockOrder::compareNaturally);

  private static final class Node {
    /** A block's symbols in the order of their mention; a symbol's blocks. */
    final List<Node> neighbours = new ArrayList<>(2);

    /** The rank of a block's text among all texts; -1 for a symbol. */
    int textRank = -1;

    long hash;
    long nextHash;
    int visit = -1;

    /** When the walk came to those of a block's symbols that are mentioned elsewhere too. */
    int[] sharedVisits = {};
  }

  private final List<Node> blockNodes = new ArrayList<>();
  private final Map<Symbol, Node> symbolNodes = new HashMap<>();

  private BlockOrder() {}

  static List<Block> sort(List<Block> blocks) {
    List<Block> byText = blocks.stream().sorted(BY_TEXT).toList();
    BlockOrder graph = new BlockOrder();
    int texts = 0;
    for (int i = 0; i < byText.size(); i++) {
      texts += i > 0 && BY_TEXT.compare(byText.get(i - 1), byText.get(i)) == 0 ? 0 : 1;
      graph.add(byText.get(i), texts);
    }
    if (texts == byText.size()) {
      return byText;
    }
    graph.refine();
    graph.walk();
    return IntStream.range(0, byText.size())
        .boxed()
        .sorted(
            Comparator.comparing(
                graph.blockNodes::get,
                Comparator.<Node>comparingInt(node -> node.textRank)
                    .thenComparing(node -> node.sharedVisits, Arrays::compare)))
        .map(byText::get)
        .toList();
  }

  private void add(Block block, int textRank) {
    Node node = new Node();
    node.textRank = textRank;
    // Not from the rank, or an unrelated new row would reorder the rows that are alike.
    node.hash = mix(block.text().hashCode(), block.rank());
    for (Symbol symbol : block.symbols()) {
      Node other = symbolNodes.computeIfAbsent(symbol, any -> new Node());
      other.hash = mix(symbol.stem.hashCode(), symbol.number);
      other.neighbours.add(node);
      node.neighbours.add(other);
    }
    blockNodes.add(node);
  }

  private void refine() {
    long classes = 0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
      for (Node block : blockNodes) {
        for (int place = 0; place < block.neighbours.size(); place++) {
          block.neighbours.get(place).nextHash += mix(block.hash, place); // a sum has no order
        }
      }
      for (Node symbol : symbolNodes.values()) {
        symbol.hash = mix(symbol.hash, symbol.nextHash);
        symbol.nextHash = 0;
      }
      for (Node block : blockNodes) {
        block.neighbours.forEach(symbol -> block.hash = mix(block.hash, symbol.hash));
      }
      long before = classes;
      classes = blockNodes.stream().mapToLong(node -> node.hash).distinct().count();
      if (classes == before) {
        return;
      }
    }
  }

  /** Visits breadth first. Each walk starts from a block that has the fewest like it. */
  private void walk() {
    Map<Long, Integer> alike = new HashMap<>();
    blockNodes.forEach(node -> alike.merge(node.hash, 1, Integer::sum));
    Comparator<Node> byContent =
        Comparator.<Node>comparingInt(node -> node.textRank).thenComparingLong(node -> node.hash);
    symbolNodes.values().forEach(symbol -> symbol.neighbours.sort(byContent));
    Node[] starts = blockNodes.toArray(Node[]::new);
    Arrays.sort(
        starts,
        Comparator.<Node>comparingInt(node -> alike.getOrDefault(node.hash, 0))
            .thenComparing(byContent));
    List<Node> visited = new ArrayList<>();
    for (Node start : starts) {
      int next = visited.size();
      for (visit(start, visited); next < visited.size(); next++) {
        visited.get(next).neighbours.forEach(neighbour -> visit(neighbour, visited));
      }
    }
    // Not by a block's own visit: where three like users are each in three like groups, the walk
    // meets each group's links in the order of the writes.
    for (Node block : blockNodes) {
      block.sharedVisits =
          block.neighbours.stream()
              .filter(symbol -> symbol.neighbours.size() > 1)
              .mapToInt(symbol -> symbol.visit)
              .toArray();
    }
  }

  private static void visit(Node node, List<Node> visited) {
    if (node.visit < 0) {
      node.visit = visited.size();
      visited.add(node);
    }
  }

  /** The order in stored files depends on this function, so it is part of their format. */
  private static long mix(long hash, long more) {
    long mixed = (Long.rotateLeft(hash, 29) + more + 1) * 0x9e3779b97f4a7c15L;
    return (mixed ^ (mixed >>> 32)) * 0x9e3779b97f4a7c15L;
  }

  /** Compares runs of digits by their length first, so that id=9 comes before id=10. */
  private static int compareNaturally(String one, String other) {
    int common = Math.min(one.length(), other.length());
    int at = 0;
    while (at < common && one.charAt(at) == other.charAt(at)) {
      at++;
    }
    int digits = digitsAt(one, at);
    int otherDigits = digitsAt(other, at);
    boolean inNumber = (digits > 0 && otherDigits > 0) || (at > 0 && digitsAt(one, at - 1) > 0);
    if (inNumber && digits != otherDigits) {
      return digits - otherDigits;
    }
    return at == common ? one.length() - other.length() : one.charAt(at) - other.charAt(at);
  }

  private static int digitsAt(String text, int from) {
    int end = from;
    while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
      end++;
    }
    return end - from;
  }
}
