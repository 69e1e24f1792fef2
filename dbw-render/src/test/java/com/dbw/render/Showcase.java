package com.dbw.render;

import static com.dbw.Value.Absent.MASKED;
import static com.dbw.Value.Absent.MASKED_CHANGED;
import static com.dbw.Value.Absent.NULL;
import static com.dbw.Value.Absent.UNKNOWN;
import static com.dbw.render.Fixtures.at;
import static com.dbw.render.Fixtures.delete;
import static com.dbw.render.Fixtures.insert;
import static com.dbw.render.Fixtures.row;
import static com.dbw.render.Fixtures.table;
import static com.dbw.render.Fixtures.truncate;
import static com.dbw.render.Fixtures.update;

import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.TableName;
import java.util.ArrayList;
import java.util.List;

/** A history with one of everything that the formats must show. */
final class Showcase {
  private Showcase() {}

  static List<List<Operation>> transactions() {
    Table odd = table("odd", "id:NUMBER", "a", "b", "c", "d", "e", "f", "g", "h", "ok:BOOLEAN");
    Table user = table("account", "id:NUMBER", "名前", "password", "pin", "photo", "city", "mood");
    Table cart = table("cart", "id", "meta:JSON", "note");
    Table log = table("log", "n:NUMBER");
    Table keyless = new Table("k", new TableName("audit", "log"), log.columns(), List.of());
    Table part =
        new Table("p", new TableName("public", "log_2027"), log.columns(), List.of(), log.name());
    String uuid = "0b9f6c1e-7a53-4c0e-9d0a-5f2f3b8c1d77";
    String story = "Leave the parcel with the neighbour at number %d, and ring twice before that.";

    Operation values =
        insert(1, row(odd, 1, NULL, "", "NULL", "a ", "a\nb", "a\\nb", "\033[2J", "<masked>", "t"));
    Operation people =
        update(
            2,
            row(user, 7, "山田太郎と山田花子の共同口座", MASKED, MASKED, UNKNOWN, "Jos\u00e9", "😀"),
            row(
                user,
                7,
                "山田太郎と山田花代の共同口座",
                MASKED_CHANGED,
                MASKED,
                "\\x00ff",
                "Jose\u0301",
                "🚀 ok"));
    Operation document =
        update(
            3,
            row(cart, uuid, "{\"items\": [{\"qty\": 1}], \"a b\": 1}", story.formatted(12)),
            row(cart, uuid, "{\"items\": [{\"qty\": 2}], \"gift\": \"yes\"}", story.formatted(14)));
    String query = "UPDATE cart\n\tSET meta = $1, note = $2 WHERE id = $3 AND version = $4";

    List<Operation> bulk = new ArrayList<>();
    for (int n = 1; n <= 11; n++) {
      bulk.add(at(167_332_443L + n, delete(3 + 2L * n, row(log, n)), null));
    }
    bulk.add(at(167_340_000, truncate(30, part), null));
    return List.of(
        List.of(values),
        List.of(at(12, people, null), at(1500, document, query)),
        List.of(at(1400, update(4, row(keyless, ".5"), row(keyless, ".5")), null)),
        bulk);
  }
}
