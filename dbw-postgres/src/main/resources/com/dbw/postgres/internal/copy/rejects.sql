(
  digest   bytea primary key, -- of the content, so that meeting it again adds no row
  at       timestamptz not null,
  position text not null,
  reason   text not null,
  content  bytea not null     -- not text: it may hold NUL, or bytes that are no characters
)
