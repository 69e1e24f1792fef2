package com.dbw.it.undo;

import com.dbw.Reset;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Undo;
import com.dbw.contract.Tap;
import com.dbw.it.support.DatabaseTest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs each step in a session of its own, as the commands do. */
abstract class MarkedDatabaseTest extends DatabaseTest {

  Session.Builder session() {
    return Session.builder(db.target()).notices(notice -> {});
  }

  void mark(String name) {
    try (Session session = session().connect()) {
      session.start();
      session.histories().get(0).mark(name);
    }
  }

  /** Returns how many operations it took back. */
  long reset(String mark) {
    try (Session session = session().connect();
        Reset reset = session.reset(mark)) {
      reset.apply(done -> {});
      return reset.summary().total();
    }
  }

  void resetRows(String mark) {
    try (Session session = session().connect();
        Reset reset = session.resetRows(mark)) {
      reset.apply(done -> {});
    }
  }

  /** Returns how many operations it took back. */
  long undo(Selection selection) {
    try (Session session = session().connect();
        Undo undo = session.undo(selection)) {
      undo.apply(done -> {});
      return undo.summary().total();
    }
  }

  long undo() {
    return undo(new Selection.LastTransaction());
  }

  long undo(long first, long last) {
    return undo(new Selection.Numbers(first, last));
  }

  List<String> history() {
    return Tap.history(db.target(), new Selection.SinceNo(0)).operations().stream()
        .map(Tap::brief)
        .toList();
  }

  void deleteHistory() {
    try (Session session = session().connect()) {
      session.histories().get(0).deleteOldest(Long.MAX_VALUE);
    }
  }

  /** Returns the rows of every table, and where every sequence stands. */
  Map<String, List<String>> state() {
    Map<String, List<String>> state = new HashMap<>(db.dump());
    for (String sequence : db.query("select seqrelid::regclass from pg_sequence")) {
      state.put(sequence, db.query("select last_value, is_called from " + sequence));
    }
    return state;
  }
}
