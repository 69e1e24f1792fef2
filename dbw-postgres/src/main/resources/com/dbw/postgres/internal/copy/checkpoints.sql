(
  events_table text not null,   -- two long names can be cut to the same name for this table
  source       text not null,
  filter       text not null,   -- a digest of the copy's tables, ignored columns and subscriptions
  psn          bigint not null, -- how far the copy has read
  timestamp    bigint not null, -- of the operation with that number, or 0
  watermark    bigint,          -- the highest psn that it had stored
  primary key (events_table, source, filter)
)
