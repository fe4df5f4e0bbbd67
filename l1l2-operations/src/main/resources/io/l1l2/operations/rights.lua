#!lua flags=no-writes
-- l1l2 rights
-- Asks Redis what the user may run, without running it.
--
-- KEYS: the shard's head, its log, an entry. Reply: the commands that the user may not run.
local log, entry = KEYS[2], KEYS[3]
local needed = {
  {'ping'}, {'time'}, {'ssubscribe', log}, {'spublish', log, ''},
  {'get', entry}, {'mget', KEYS[1], entry}, {'set', entry, ''}, {'strlen', entry}, {'del', entry},
  {'lindex', log, '0'}, {'lrange', log, '0', '0'}, {'rpush', log, ''}, {'ltrim', log, '0', '0'},
}
if ARGV[1] == 'true' then
  needed[#needed + 1] = {'asking'} -- A Cluster needs it while a slot moves.
end

local missing = {}
for _, command in ipairs(needed) do
  -- A server that lacks the command raises an error.
  local known, allowed = pcall(redis.acl_check_cmd, unpack(command))
  if not (known and allowed) then
    missing[#missing + 1] = command[1]
  end
end
return missing
