package com.dbw.it.proxy;

import com.dbw.contract.SourceContract;
import com.dbw.contract.Subject;

class ProxyH2ContractIT implements SourceContract {
  @Override
  public Subject createSubject() {
    return new ProxySubject(ProxySubject.Engine.H2);
  }
}
