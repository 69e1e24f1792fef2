package com.dbw.internal.undo;

import com.dbw.TableName;
import java.util.Locale;
import java.util.Set;

/** The tables in which migration tools note what they have applied. */
final class MigrationLedgers {
  private static final Set<String> DEFAULT_NAMES =
      Set.of(
          "flyway_schema_history",
          "databasechangelog", // Liquibase
          "django_migrations",
          "alembic_version",
          "schema_migrations", // Rails, Ecto, golang-migrate
          "migrations", // Laravel, TypeORM
          "doctrine_migration_versions",
          "_prisma_migrations",
          "__drizzle_migrations",
          "knex_migrations",
          "sequelizemeta",
          "__efmigrationshistory",
          "goose_db_version");

  private MigrationLedgers() {}

  static boolean include(TableName table) {
    return DEFAULT_NAMES.contains(table.name().toLowerCase(Locale.ROOT));
  }
}
