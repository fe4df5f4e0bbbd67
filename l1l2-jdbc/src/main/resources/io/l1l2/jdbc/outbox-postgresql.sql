-- The l1l2 outbox, row format 1. A writer sets namespace and one of:
--   cache_name, cache_key and optionally source_version   one key
--   cache_name                                            every key of a cache
--   tag                                                   every key with the tag
-- Relays keep rows of their own here, under namespaces that start with 'l1l2:region'.
CREATE TABLE IF NOT EXISTS l1l2_outbox (
  id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  format         integer NOT NULL DEFAULT 1,
  namespace      text NOT NULL,
  cache_name     text,
  cache_key      text,
  source_version bigint,
  tag            text,
  created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
  -- Relays write the last two. A row with an error stays for you to look at.
  claimed_until  timestamptz NOT NULL DEFAULT '-infinity',
  error          text
);

CREATE INDEX IF NOT EXISTS l1l2_outbox_due ON l1l2_outbox (namespace, claimed_until, id)
  WHERE error IS NULL;
