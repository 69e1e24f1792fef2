DO $dbw$
#variable_conflict use_variable
DECLARE step text; exact boolean; r record;
BEGIN
${steps}
EXCEPTION
  WHEN no_data_found THEN RAISE '%: the row has changed since, or is gone.', step;
  WHEN restrict_violation THEN RAISE '%: the row is now referenced by another row (%).', step, SQLERRM;
  WHEN foreign_key_violation THEN
    RAISE '%: the row is now referenced by another row, or refers to one that is gone (%).', step, SQLERRM;
  WHEN unique_violation THEN RAISE '%: the table has changed since, and another row is in its place (%).', step, SQLERRM;
  WHEN data_exception THEN RAISE '%: the table''s shape has changed, and no longer takes these values.', step;
  WHEN lock_not_available THEN RAISE '%: another transaction holds the row. End that first.', step;
  WHEN OTHERS THEN RAISE '%: %.', step, SQLERRM;
END $dbw$;
