-- Brings an archived stream back. It checks everything before its first write.
-- KEYS: progress, tombstones, ended, commands, stream, seen, snapshot, senders.
-- ARGV: unarchiving.py's _Return as MessagePack, the snapshot, the records, then each sender and its outcome.

local function holds(key, wanted)
  local found = redis.call('TYPE', key).ok
  return found == wanted or found == 'none'
end

local function unarchive(keys, args)
  local progress, tombstones, ended, commands, stream, seen, snapshot, senders = unpack(keys)
  local back = cmsgpack.unpack(args[1])
  if redis.call('HGET', tombstones, back.token) ~= back.tombstone or redis.call('EXISTS', stream) == 1 then return end
  if not (holds(progress, 'hash') and holds(ended, 'zset') and holds(seen, 'hash') and holds(senders, 'zset')) then return end
  -- It stays until the command that called for it has been answered, and has aged as any other does.
  local newest = redis.call('XREVRANGE', commands, '+', '-', 'COUNT', 1)[1]
  local time = newest and newest[1]:match('%d+') or 0

  for version = 1, back.records do redis.call('XADD', stream, version .. '-0', 'json', args[2 + version]) end
  for i = 3 + back.records, #args, 2 do
    redis.call('HSET', seen, args[i], args[i + 1])
    if back.forgets then redis.call('ZADD', senders, time, args[i]) end
  end
  if args[2] ~= '' then redis.call('SET', snapshot, args[2]) end
  if back.added_time then redis.call('ZADD', ended, string.format('%.0f', time + back.added_time), back.stream) end
  if back.keeps_tombstone then
    redis.call('HINCRBY', progress, 'returns', 1)
  else
    redis.call('HDEL', tombstones, back.token)
  end
end

-- SUFFIX is set by bus/functions.py.
redis.register_function{function_name = 'rb_unarchive' .. SUFFIX, callback = unarchive, flags = {}}
