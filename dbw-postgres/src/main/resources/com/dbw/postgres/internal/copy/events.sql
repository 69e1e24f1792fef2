(
  source    text not null,
  semantics text not null,
  name      text not null,
  seq       bigint not null,
  psn       bigint not null,
  timestamp bigint not null,
  payload   jsonb,
  primary key (source, psn)
)
