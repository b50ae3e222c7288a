-- One partition's indexes of matches. index.py describes them.
-- KEYS, for every function: progress, streams, ended, tombstones, live, the running lists, the lasting lists.

local PROGRESS, STREAMS, ENDED, TOMBSTONES, LIVE, RUNNING, LASTING = 1, 2, 3, 4, 5, 6, 7
-- A place is 53 bits, which Lua's numbers hold exactly.
local PLACE, PLACE_BYTES, CHUNK_BYTES = '>I7', 7, 7 * 64

-- An index's progress, the rank of the first match of its last millisecond, how many of that millisecond it
-- has, and how many matches it lacks. New streams join at the far end, so earlier ranks hold still.
local function progress(keys, index)
  local stored = redis.call('HGET', keys[PROGRESS], index) or '0 0'
  local since, ties = stored:match('(%d+) (%d+)')
  local start = redis.call('ZCOUNT', keys[STREAMS], '-inf', '(' .. since)
  return stored, start, tonumber(ties), redis.call('ZCARD', keys[STREAMS]) - start - ties
end

-- ARGV: an index, and a page's size. Returns its progress, how many it lacks, and the next matches and their times.
local function lacking(keys, args)
  local stored, start, ties, count = progress(keys, args[1])
  if count <= 0 then return {stored, 0, {}} end
  return {stored, count, redis.call('ZRANGE', keys[STREAMS], start, start + ties + args[2] - 1, 'WITHSCORES')}
end

local function has_ended(keys, stream)
  return redis.call('ZSCORE', keys[ENDED], stream) or redis.call('HEXISTS', keys[TOMBSTONES], stream:match('[^.]*$')) == 1
end

-- `facts` is `<game> <rules> <place> <list>...`.
local function running_members(stream, facts)
  local place, lists = facts:match('^%S+ %S+ (%S+)(.*)')
  local members = {}
  for list in lists:gmatch('%S+') do members[#members + 1] = list .. ' ' .. place .. ' ' .. stream end
  return members
end

local function add_running(keys, stream, facts)
  if has_ended(keys, stream) then return end
  redis.call('HSET', keys[LIVE], stream, facts)
  for _, member in ipairs(running_members(stream, facts)) do redis.call('ZADD', keys[RUNNING], 0, member) end
end

-- The list's chunks that begin at or before a place, the newest first.
local function chunks(keys, list, packed, count)
  local last = '(' .. list .. ' ' .. packed .. '\255'
  return redis.call('ZRANGE', keys[LASTING], last, '(' .. list .. ' ', 'BYLEX', 'REV', 'LIMIT', 0, count)
end

local function insert(keys, list, place)
  local packed = struct.pack(PLACE, place)
  local chunk = chunks(keys, list, packed, 1)[1]
  local member = list .. ' ' .. packed
  if chunk then
    local at = #chunk - PLACE_BYTES + 1
    while struct.unpack(PLACE, chunk, at) > place do at = at - PLACE_BYTES end
    if struct.unpack(PLACE, chunk, at) == place then return end
    if at + PLACE_BYTES <= #chunk or #chunk - #list < CHUNK_BYTES then
      member = chunk:sub(1, at + PLACE_BYTES - 1) .. packed .. chunk:sub(at + PLACE_BYTES)
      redis.call('ZREM', keys[LASTING], chunk)
    end
  end
  redis.call('ZADD', keys[LASTING], 0, member)
end

local function add_lasting(keys, _, facts)
  local place, lists = facts:match('^%S+ %S+ (%S+)(.*)')
  for list in lists:gmatch('%S+') do insert(keys, list, tonumber(place)) end
end

-- ARGV: an index, its progress as read, its next, then each match's name, time and facts ('' leaves it out).
-- It writes and returns nothing if a rival has come first, or the store has gone back since the read.
local function add(keys, args)
  if progress(keys, args[1]) ~= args[2] then return end
  for i = 4, #args, 3 do
    if tonumber(redis.call('ZSCORE', keys[STREAMS], args[i])) ~= tonumber(args[i + 1]) then return end
  end
  local add_one = args[1] == 'running' and add_running or add_lasting
  for i = 4, #args, 3 do
    if args[i + 2] ~= '' then add_one(keys, args[i], args[i + 2]) end
  end
  redis.call('HSET', keys[PROGRESS], args[1], args[3])
  return 1
end

-- ARGV: matches. Those that have ended leave the running lists. Returns the others.
local function drop_ended(keys, streams)
  local running = {}
  for _, stream in ipairs(streams) do
    if has_ended(keys, stream) then
      local facts = redis.call('HGET', keys[LIVE], stream)
      if facts then
        redis.call('ZREM', keys[RUNNING], unpack(running_members(stream, facts)))
        redis.call('HDEL', keys[LIVE], stream)
      end
    else
      running[#running + 1] = stream
    end
  end
  return running
end

-- ARGV: a time, and a page's size. Drops matches that have ended after it, and returns the last one's time.
local function drop_ended_since(keys, args)
  local page = redis.call('ZRANGE', keys[ENDED], '(' .. args[1], '+inf', 'BYSCORE', 'LIMIT', 0, args[2], 'WITHSCORES')
  if #page == 0 then return end
  drop_ended(keys, redis.call('ZRANGE', keys[ENDED], '(' .. args[1], page[#page], 'BYSCORE'))
  return page[#page]
end

-- ARGV: the bound, a count, then lists. Returns how many matches the index lacks, then each list's members.
local function read_running(keys, args)
  local found = {(select(4, progress(keys, 'running')))}
  for i = 3, #args do
    local list = '(' .. args[i] .. ' '
    found[#found + 1] = redis.call('ZRANGE', keys[RUNNING], list .. args[1], list, 'BYLEX', 'REV', 'LIMIT', 0, args[2])
  end
  return found
end

-- ARGV: a list, and a place. Returns the chunk that would hold the place.
local function read_lasting(keys, args)
  return chunks(keys, args[1], struct.pack(PLACE, tonumber(args[2])), 1)[1]
end

-- SUFFIX is set by bus/functions.py. A full store must start and be read too, or nothing could empty it.
local function register(name, callback, flag)
  redis.register_function{function_name = 'rb_' .. name .. SUFFIX, callback = callback, flags = {flag}}
end

register('lacking', lacking, 'no-writes')
register('add', add, 'allow-oom')
register('drop_ended', drop_ended, 'allow-oom')
register('drop_ended_since', drop_ended_since, 'allow-oom')
register('read_running', read_running, 'no-writes')
register('read_lasting', read_lasting, 'no-writes')
