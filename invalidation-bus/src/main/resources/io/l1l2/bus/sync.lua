#!lua flags=allow-oom
-- l1l2 sync
-- Returns the records after the caller's cursor. It is declared as writing, so that a deposed
-- master under min-replicas-to-write stops confirming.
--
-- Request: the cursor, which is also among the known positions.
-- Reply: "+" and the next records, each after a NUL; or "?" if the log cannot continue from there.
--
-- Now and then a second request renews the node's line in the roster.
-- Request: the node's id, how long to keep the line, its text, and "+" if the node has been listed
-- before. Its keys are the node's part of the roster, and the switches. If such a node's line is
-- gone, others may be missing too, so it leaves a copy named "?<id>" that stands for them.
-- Reply: the switches.

local PAGE = 1024

-- The lack of these rights would fail no script, so a node's first sync looks for it.
local function checkRights()
  if not (redis.acl_check_cmd('SPUBLISH', LOG_KEY, '') and redis.acl_check_cmd('SSUBSCRIBE', LOG_KEY)) then
    error({err = 'NOPERM this user may not run spublish and ssubscribe on channel ' .. LOG_KEY})
  end
  if not redis.acl_check_cmd('MGET', HEAD_KEY) then
    error({err = 'NOPERM this user may not run mget'})
  end
end

return serve(function(_, k, a, argCount)
  if argCount > 1 then
    local id, millis, text = ARGV[a + 1], ARGV[a + 2], ARGV[a + 3]
    if not setLine(KEYS[k + 1], id, millis, text) and ARGV[a + 4] == '+' then
      setLine(KEYS[k + 1], '?' .. id, millis, text)
    end
    return inspect('GET', KEYS[k + 2]) or ''
  end
  local cursor = ARGV[a + 1]
  if cursor == shard.position then
    return '+'
  end
  if cursor == '' then
    checkRights()
  end
  local seq = tonumber(string.match(cursor, ' (%d+) '))
  if not seq or shard.lost or seq >= shard.seq or not recordAt(seq) then
    return '?'
  end
  local first = seq - shard.seq
  local records = redis.call('LRANGE', LOG_KEY, first, math.min(first + PAGE - 1, -1))
  return '+\0' .. table.concat(records, '\0')
end)
