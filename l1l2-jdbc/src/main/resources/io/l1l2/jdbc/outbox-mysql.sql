-- The l1l2 outbox for MySQL and MariaDB, row format 1. A writer sets namespace and one of:
--   cache_name, cache_key and optionally source_version   one key
--   cache_name                                            every key of a cache
--   tag                                                   every key with the tag
-- Relays keep rows of their own here, under namespaces that start with 'l1l2:region'.
-- Times are in UTC. The last line picks each server's collation in which case, accents and
-- trailing spaces count.
CREATE TABLE IF NOT EXISTS l1l2_outbox (
  id             bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
  format         integer NOT NULL DEFAULT 1,
  namespace      varchar(200) NOT NULL,
  cache_name     longtext,
  cache_key      longtext,
  source_version bigint,
  tag            longtext,
  created_at     datetime(6) NOT NULL DEFAULT (utc_timestamp(6)),
  -- Relays write the next three. A row with an error stays for you to look at.
  claimed_until  datetime(6) NOT NULL DEFAULT '1970-01-01 00:00:00',
  claim          bigint,
  error          text,
  set_aside      boolean AS (error IS NOT NULL) STORED,
  INDEX due (namespace, set_aside, claimed_until, id)
) ENGINE InnoDB ROW_FORMAT DYNAMIC
  CHARACTER SET utf8mb4 COLLATE /*!80017 utf8mb4_0900_bin */ /*M! utf8mb4_nopad_bin */;
