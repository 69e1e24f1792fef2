package com.dbw.it.trigger;

import com.dbw.contract.HistoryContract;
import com.dbw.contract.Subject;
import com.dbw.contract.UndoContract;
import com.dbw.it.support.PostgresSubject;
import com.dbw.it.support.TestServer;

class TriggerContractIT implements HistoryContract, UndoContract {
  @Override
  public Subject createSubject() {
    return new PostgresSubject(TestServer.shared().createDatabase());
  }
}
