package com.dbw.it.wal;

import com.dbw.contract.SourceContract;
import com.dbw.contract.Subject;
import com.dbw.it.support.TestServer;
import org.junit.jupiter.api.AutoClose;

class WalCaptureContractIT implements SourceContract {
  @AutoClose private static final TestServer SERVER = WalSubject.startServer();

  @Override
  public Subject createSubject() {
    return new WalSubject(SERVER);
  }
}
