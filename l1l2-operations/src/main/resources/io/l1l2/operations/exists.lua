#!lua flags=no-writes
-- l1l2 exists
-- KEYS: after the head and the log, one key. Reply: its name if it holds a string, or nothing.
return inspect('GET', KEYS[3]) and {KEYS[3]} or {}
