package com.dbw.it.release;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.GeneralCodingRules;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The boundaries of docs/architecture.md. Maven keeps the rest. */
class ArchitectureIT {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(
              location ->
                  !location.matches(
                          Pattern.compile(
                              ".*/com/dbw/(contract|.*/internal/(jooq|r2dbc|reactivestreams))/.*"))
                      && !location.contains("/test-classes/"))
          .importPackages("com.dbw");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          com.dbw.app.. com.dbw.render.. com.dbw.copy.. com.dbw.test.. com.dbw.web.. | com.dbw.postgres.. com.dbw.oracle.. com.dbw.h2.. org.postgresql.. org.h2.. oracle..
          com.dbw.postgres.. com.dbw.oracle.. com.dbw.jdbc.. | com.dbw.render.. com.dbw.app.. com.dbw.internal.session.. com.dbw.internal.source.. com.dbw.internal.history.. com.dbw.internal.provision..
          com.dbw.app.. com.dbw.render.. com.dbw.web.. | java.sql..
          com.dbw.config.. com.dbw.feed.. com.dbw.spi.. com.dbw.internal.pipeline.. com.dbw.internal.undo.. com.dbw.internal.connection.. com.dbw.internal.mask.. | com.dbw.internal.session.. com.dbw.internal.source.. com.dbw.internal.history.. com.dbw.internal.provision..
          com.dbw.internal.history.. | com.dbw.internal.session.. com.dbw.internal.source.. com.dbw.internal.provision..
          com.dbw.internal.provision.. | com.dbw.internal.session.. com.dbw.internal.source.. com.dbw.internal.history.. com.dbw.internal.pipeline..
          com.dbw.internal.source.. | com.dbw.internal.session..
          com.dbw.postgres.internal.trigger.. | com.dbw.postgres.internal.wal.. com.dbw.postgres.internal.logical.. com.dbw.postgres.internal.undo..
          """)
  void dependenciesPointOneWay(String these, String notOn) {
    noClasses()
        .that()
        .resideInAnyPackage(these.split(" ", -1))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(notOn.split(" ", -1))
        .check(PRODUCT);
  }

  /** They may share the wording of messages, which has no state and touches no database. */
  @Test
  void frontEndsAndPlugInsUseOnlyThePublicApi() {
    noClasses()
        .that()
        .resideInAnyPackage("com.dbw.app..", "com.dbw.test..", "com.dbw.h2..", "com.dbw.sqlite..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("com.dbw..internal..")
                .and(not(resideInAnyPackage("com.dbw.internal.text"))))
        .check(PRODUCT);
  }

  @Test
  void theWebPageUsesOnlyThePublicApi() {
    noClasses()
        .that()
        .resideInAPackage("com.dbw.web..")
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("com.dbw..internal..")
                .and(not(resideInAnyPackage("com.dbw.internal.text", "com.dbw.web.."))))
        .check(PRODUCT);
  }

  @Test
  void anH2ServerNeedsOnlyTheDialectsJar() {
    classes()
        .that()
        .resideInAPackage("com.dbw.h2.engine")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage("com.dbw.h2.engine", "java..", "org.h2..", "org.jspecify..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheFactoryKnowsEveryKindOfSource() {
    noClasses()
        .that(resideInAnyPackage("com.dbw", "com.dbw.internal.session", "com.dbw.internal.source"))
        .and()
        .haveSimpleNameNotEndingWith("SourceFactory")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.dbw.internal.source.trigger", "com.dbw.internal.source.logical")
        .check(PRODUCT);
  }

  @Test
  void onlyTheCliPrintsOrExits() {
    noClasses()
        .that(not(resideInAnyPackage("com.dbw.app..")))
        .should(GeneralCodingRules.ACCESS_STANDARD_STREAMS)
        .orShould()
        .callMethod(System.class, "exit", int.class)
        .check(PRODUCT);
  }

  @Test
  void aClassIsNamedForTheThingItIs() {
    noClasses().should().haveNameMatching(".*(Manager|Helper|Utils?)").check(PRODUCT);
  }
}
