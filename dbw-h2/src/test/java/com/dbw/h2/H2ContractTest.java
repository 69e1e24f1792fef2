package com.dbw.h2;

import com.dbw.contract.PortableContract;
import com.dbw.contract.Subject;

class H2ContractTest implements PortableContract {
  @Override
  public Subject createSubject() {
    return H2Database.inMemory("");
  }
}
