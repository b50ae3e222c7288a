-- The archiver's side of the store. KEYS[1] is always the partition's progress. All of these run in a full
-- store, since they are how it empties, and each checks everything before its first write.

-- A turn's token is written after all that the turn will copy. So a store that has been rolled back past any
-- of that has lost the token too, and a rival archiver replaces it.
local function has_turn(keys, args)
  return redis.call('HGET', keys[1], 'turn') == args[1]
end

-- ARGV: a field, and its value ('' removes it).
local function note(keys, args)
  if args[2] == '' then redis.call('HDEL', keys[1], args[1]) else redis.call('HSET', keys[1], args[1], args[2]) end
end

-- KEYS: written. ARGV: a file's fingerprint, and its state.
local function written(keys, args)
  redis.call('HSET', keys[2], args[1], args[2])
end

-- KEYS: written, segments. ARGV: the turn, its file's fingerprint, the entry that it follows, its last entry.
local function copied(keys, args)
  if not has_turn(keys, args) or (redis.call('HGET', keys[1], 'copied') or '0-0') ~= args[3] then return 0 end
  redis.call('XADD', keys[3], args[4], 'mark', args[2])
  redis.call('HSET', keys[1], 'copied', args[4])
  -- The segments name it for good.
  redis.call('HDEL', keys[2], args[2])
  return 1
end

-- KEYS: log, commands, overtaken. ARGV: the new floor, then each group that it passes and its first missed
-- entry. The floor's own entry stays, as the anchor of any cursor that stands on it.
local function trim(keys, args)
  local floor, last_copied = args[1], redis.call('HGET', keys[1], 'copied')
  -- It must be an entry that is copied and still here, so a floor never falls.
  local anchor = last_copied and redis.call('XRANGE', keys[2], floor, last_copied, 'COUNT', 1)[1]
  if not anchor or anchor[1] ~= floor then return 0 end
  for i = 2, #args, 2 do
    local missed = redis.call('HGET', keys[4], args[i])
    redis.call('HSET', keys[4], args[i], (missed and missed:match('%S+') or args[i + 1]) .. ' ' .. floor)
  end
  redis.call('HSET', keys[1], 'floor', floor)
  redis.call('XTRIM', keys[2], 'MINID', floor)
  redis.call('XTRIM', keys[3], 'MINID', floor)
  return 1
end

-- KEYS: written, ended, tombstones, then stream, seen, snapshot and senders for each aggregate.
-- ARGV: the turn, its pack's fingerprint, then for each its name, its time in `ended`, its counts of
-- records and outcomes as copied, and its tombstone.
local function retire(keys, args)
  if not has_turn(keys, args) then return 0 end
  local retired = 0
  for number = 0, (#keys - 4) / 4 - 1 do
    local key, arg = 5 + number * 4, 3 + number * 5
    local name = args[arg]
    -- A command may have come since the copy was made. Then a later turn copies the stream again.
    if tonumber(redis.call('ZSCORE', keys[3], name)) == tonumber(args[arg + 1])
      and redis.pcall('XLEN', keys[key]) == tonumber(args[arg + 2])
      and redis.pcall('HLEN', keys[key + 1]) == tonumber(args[arg + 3]) then
      if redis.call('HSET', keys[4], name:match('[^.]*$'), args[arg + 4]) == 0 then
        redis.call('HINCRBY', keys[1], 'retired_again', 1)
      end
      redis.call('UNLINK', keys[key], keys[key + 1], keys[key + 2], keys[key + 3])
      redis.call('ZREM', keys[3], name)
      retired = retired + 1
    end
  end
  if retired > 0 then redis.call('HSET', keys[2], args[2], 'committed') end
  return retired
end

-- KEYS: ended, stream. ARGV: its name, the version at which it may rest, and its time in `ended`.
local function rests(keys, args)
  if redis.pcall('XLEN', keys[3]) == tonumber(args[2]) then redis.call('ZADD', keys[2], 'NX', args[3], args[1]) end
end

-- SUFFIX is set by bus/functions.py.
local function register(name, callback)
  redis.register_function{function_name = 'rb_' .. name .. SUFFIX, callback = callback, flags = {'allow-oom'}}
end

register('note', note)
register('written', written)
register('copied', copied)
register('trim', trim)
register('retire', retire)
register('rests', rests)
