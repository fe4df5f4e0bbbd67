#!lua flags=no-writes
-- l1l2 head
-- Reply: the namespace's shard count as this shard's log has it, or nothing if there is no log.
return look() and {string.match(shard.id, '^%d+')} or {}
