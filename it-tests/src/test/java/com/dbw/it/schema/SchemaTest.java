package com.dbw.it.schema;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.contract.Tap;
import com.dbw.it.support.DatabaseTest;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Each step has a session of its own, as a command has, so no dbw runs between the steps. */
abstract class SchemaTest extends DatabaseTest {
  static final Selection SINCE_MARK = new Selection.SinceMark("m");

  Session session() {
    return Session.builder(db.target()).connect();
  }

  void mark() {
    try (Session session = session()) {
      session.start();
      session.histories().get(0).mark("m");
    }
  }

  /** Starts a watch, and returns a selection's operations and notices in their order. */
  List<String> stream(Selection selection) {
    try (Session session = session()) {
      session.plan(selection);
      session.start();
      Lines lines = new Lines();
      session.read(selection).run(lines);
      return lines.all;
    }
  }

  static final class Lines implements Output {
    final List<String> all = new CopyOnWriteArrayList<>();

    @Override
    public void operation(Operation operation) {
      all.add((operation.found() ? "found " : "") + Tap.brief(operation));
    }

    @Override
    public void notice(Notice notice) {
      String kind = notice.kind() == Notice.Kind.SCHEMA ? "" : notice.kind() + " ";
      all.add(kind + notice.message().replace("public.", ""));
    }
  }
}
