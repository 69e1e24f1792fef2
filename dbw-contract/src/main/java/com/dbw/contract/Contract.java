package com.dbw.contract;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.contract.Subject.Capability;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;

/** What the contracts share. They use only SQL that every database knows. */
@Tag("contract")
public interface Contract {

  /** Creates an empty database. */
  Subject createSubject() throws Exception;

  /** Creates a database with an empty table {@code item}, or skips the test. */
  default Subject items(Capability... needed) throws Exception {
    Subject subject = createSubject();
    try {
      for (Capability capability : needed) {
        assumeTrue(subject.has(capability), "This source lacks " + capability);
      }
      subject.execute(
          "create table item (id integer primary key, name varchar(200), amount integer)");
      return subject;
    } catch (SQLException | RuntimeException e) {
      subject.close();
      throw e;
    }
  }

  /** Returns a statement that inserts an item with only an id. */
  static String insert(long id) {
    return "insert into item (id) values (" + id + ")";
  }
}
