#!lua flags=allow-oom
-- l1l2 fleet
-- What nodes do for each other outside the heartbeat. It runs in shard 0.
--
-- Request: what to do, and its arguments:
--   "get"      the number of its keys: returns the text of them all
--   "set"      a name, how long to keep its line, and its text: writes that line to its key
--   "publish"  the end of a channel's name, and a message: returns how many subscribers got it
return serve(function(_, k, a)
  local action = ARGV[a + 1]
  if action == 'set' then
    setLine(KEYS[k + 1], ARGV[a + 2], ARGV[a + 3], ARGV[a + 4])
    return '+'
  elseif action == 'publish' then
    return tostring(redis.call('SPUBLISH', LOG_KEY .. ARGV[a + 2], ARGV[a + 3]))
  end
  local text = ''
  for _, value in ipairs(redis.call('MGET', unpack(KEYS, k + 1, k + ARGV[a + 2]))) do
    text = text .. (value and value .. '\n' or '')
  end
  return text
end)
