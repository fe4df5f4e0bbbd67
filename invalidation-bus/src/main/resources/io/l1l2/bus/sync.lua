#!lua flags=allow-oom
-- l1l2 sync
-- Returns the records after the caller's cursor. It is declared as writing, so that a deposed
-- master under min-replicas-to-write stops confirming.
--
-- Request: the cursor, which is also among the shard's known positions.
-- Reply: "+" and the next records, each after a NUL; or "?" if the log cannot continue from there.

local PAGE = 128

return serve(function(shard, _, _, a)
  local cursor = ARGV[a + 1]
  if cursor == shard.position then
    return '+'
  end
  -- Checked on a node's first sync, since a refused hint or subscription is silent otherwise.
  if cursor == '' and not (redis.acl_check_cmd('SPUBLISH', shard.key, '') and redis.acl_check_cmd('SSUBSCRIBE', shard.key)) then
    error({err = 'NOPERM this user may not run spublish and ssubscribe on channel ' .. shard.key})
  end
  local _, seq = string.match(cursor, POSITION)
  if not seq or shard.lost or tonumber(seq) >= headSeq(shard) or not recordAt(shard, seq) then
    return '?'
  end
  local first = seq - shard.seq
  local records = redis.call('LRANGE', shard.key, first, math.min(first + PAGE - 1, -1))
  return '+\0' .. table.concat(records, '\0')
end)
