package com.dbw.test;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says more about the update that was expected last. */
public final class UpdateAssert extends RowAssert<UpdateAssert> {
  private final List<String> changing;

  UpdateAssert(ChangesAssert chain, List<Expectation> expectations, List<String> changing) {
    super(chain, expectations);
    this.changing = changing;
  }

  /** Expects a column to have changed, which is known of a masked one too. */
  public UpdateAssert changing(String column) {
    return and(Requirement.changed(column), plus(column));
  }

  /** Expects a column to have changed from one value to another. */
  public UpdateAssert changing(String column, @Nullable Object from, @Nullable Object to) {
    return and(
        Requirement.changed(column, ExpectedValue.of(from), ExpectedValue.of(to)), plus(column));
  }

  /** Expects a column to have held a value before the update. */
  public UpdateAssert withOld(String column, @Nullable Object value) {
    return and(Requirement.oldValue(column, ExpectedValue.of(value)));
  }

  /** Expects no column to have changed but those named by {@code changing}. */
  public UpdateAssert andNoOtherColumn() {
    return and(Requirement.noOtherChange(changing));
  }

  @Override
  UpdateAssert and(Requirement requirement) {
    return and(requirement, changing);
  }

  private UpdateAssert and(Requirement requirement, List<String> named) {
    return checked(new UpdateAssert(this, replacingLast(last().and(requirement)), named));
  }

  private List<String> plus(String column) {
    return Stream.concat(changing.stream(), Stream.of(column)).toList();
  }
}
