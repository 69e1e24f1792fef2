package com.dbw.it.logical;

import com.dbw.contract.SourceContract;
import com.dbw.contract.Subject;

class LogicalContractIT implements SourceContract {
  @Override
  public Subject createSubject() {
    return new LogicalSubject();
  }
}
