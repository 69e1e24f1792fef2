package com.dbw.web.internal.source;

import com.dbw.Timeline;
import com.dbw.config.TableList;
import com.dbw.feed.Filter;

/** The filters and tables that a view is about. */
public record Scope(Filter filter, TableList tables) {
  public static final Scope ALL = new Scope(Filter.ALL, TableList.ALL);

  Timeline of(Timeline all) {
    return all.where(filter).tables(tables);
  }
}
