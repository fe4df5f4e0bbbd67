#!lua flags=no-writes
-- l1l2 records
-- Reads a page of the log.
--
-- ARGV: the lowest sequence number wanted, the highest, and the most records to return.
-- Reply: the latest such records, oldest first.
if not look() then
  return {}
end
local last = math.min(tonumber(ARGV[2]), shard.seq)
local first = math.max(tonumber(ARGV[1]), last - ARGV[3] + 1)
local function index(seq)
  return string.format('%d', seq - shard.seq - 1)
end
return first <= last and inspect('LRANGE', LOG_KEY, index(first), index(last)) or {}
