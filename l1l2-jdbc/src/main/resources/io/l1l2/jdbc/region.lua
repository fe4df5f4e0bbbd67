#!lua flags=allow-oom
-- l1l2 region
-- Tells whether this Redis is the one that a region's row stands for. The region's key holds the
-- tokens that its row has lately had, and last the one that it is to get next.
--
-- Request: "found". Its key is the region's, which it creates. Reply: the row's first token.
-- Request: "prove" and the row's token, with the same key. Reply: the token after that one, or "-"
--          if this Redis does not know it.
-- Request: "void". It replaces the shard's generation. Reply: "+".

local LENGTH, REMEMBERED = 16, 32

return serve(function(_, k, a)
  local action, token = ARGV[a + 1], ARGV[a + 2]
  if action == 'void' then
    retire({})
    return '+'
  end
  local tokens = inspect('GET', KEYS[k + 1]) or ''
  if action == 'found' and tokens == '' or action == 'prove' and string.sub(tokens, -LENGTH) == token then
    tokens = string.sub(tokens, -REMEMBERED * (LENGTH + 1)) .. ' ' .. mint()
    redis.call('SET', KEYS[k + 1], tokens)
  end
  if action == 'found' then
    return string.sub(tokens, -LENGTH)
  end
  local _, ending = string.find(tokens, ' ' .. token .. ' ', 1, true)
  return ending and string.sub(tokens, ending + 1, ending + LENGTH) or '-'
end)
