package com.dbw.it.history;

import com.dbw.Feed;
import com.dbw.Session;
import com.dbw.Timeline;
import com.dbw.contract.Tap;
import com.dbw.feed.View;
import com.dbw.it.support.DatabaseTest;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A database whose history is read through the Java API. */
abstract class HistoryTest extends DatabaseTest {
  private final List<Session> sessions = new ArrayList<>();

  @AfterEach
  void closeSessions() {
    sessions.forEach(Session::close);
  }

  Session session(View view) {
    Session session = Session.builder(db.target()).view(view).notices(notice -> {}).connect();
    sessions.add(session);
    return session;
  }

  Timeline timeline() {
    return session(View.ALL).timelines().get(0);
  }

  /** Also starts capture. */
  void mark(String name) {
    Session session = session(View.ALL);
    session.start();
    session.histories().get(0).mark(name);
    session.close();
  }

  static Tap tap(Feed feed) {
    Tap tap = new Tap();
    feed.run(tap);
    return tap;
  }
}
