-- The store's side of the bus. A function that fails halfway keeps its earlier writes, so each one checks
-- everything before its first write. Payloads stay opaque strings: Lua's JSON and numbers would alter them.

local START = '0-0'

local function position(key)
  local stored = redis.call('HMGET', key, 'cursor', 'token')
  return stored[1] or START, stored[2] or ''
end

local function failed(reply)
  return type(reply) == 'table' and reply.err ~= nil
end

local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function holds(key, wanted)
  local found = redis.call('TYPE', key).ok
  return found == wanted or found == 'none'
end

local function exists(source, id)
  return redis.call('XRANGE', source, id, id)[1] ~= nil
end

local function next_id(source, cursor)
  local after = redis.call('XRANGE', source, '(' .. cursor, '+', 'COUNT', 1)[1]
  return after and after[1]
end

local function follows(source, cursor, first)
  return next_id(source, cursor) == first
end

-- KEYS: position, source. Returns the id of the first entry after the cursor, or nothing.
local function unread(keys)
  return next_id(keys[2], (position(keys[1])))
end

-- Why the batch from `first` to `last` may not be committed, or nil.
local function conflict(position_key, source, token, first, last)
  local cursor, stored_token = position(position_key)
  -- Check 1. A rival's commit or a rollback of the store leaves a token that this worker doesn't hold.
  if stored_token ~= token then return 'the store is not what the cache was built on' end
  -- Check 2. A subscriber goes on with the next batch after one has raised, and a store can lose entries.
  if cursor ~= START and not exists(source, cursor) then return "the cursor's entry is gone" end
  if not follows(source, cursor, first) then return 'the batch does not follow the cursor' end
  if not exists(source, last) then return "the batch's last entry is gone" end
end

-- The entry before which a log is only in the archive, or nothing.
local function floor_of(progress)
  return progress and redis.call('HGET', progress, 'floor')
end

-- KEYS: position, source, and for a log its archive's progress. Returns the cursor, the token, whether the
-- cursor had to be moved back, and the log's floor if the cursor is below it.
local function resume(keys)
  local cursor, token = position(keys[1])
  local kept = redis.call('XREVRANGE', keys[2], cursor, '-', 'COUNT', 1)[1]
  local floor = floor_of(keys[3])
  if floor and not kept then return {cursor, token, 0, floor} end
  local anchor = kept and kept[1] or START
  -- Someone trimmed the source. Nothing lies between the two ids, so nothing is handled twice.
  if anchor ~= cursor then redis.call('HSET', keys[1], 'cursor', anchor) end
  return {anchor, token, anchor ~= cursor and 1 or 0, ''}
end

-- An observer's commit. KEYS: as for resume. ARGV: its token, the batch's first and last entry, the next
-- token ('' only checks), and 1 if the batch is from the archive. Returns why not, or nothing.
local function advance(keys, args)
  local cursor, token = position(keys[1])
  local reason
  if args[5] == '1' then
    -- The archive's reader skips nothing, so only a rival can have come between two batches.
    reason = token ~= args[1] and 'another reader has moved the cursor' or nil
  elseif cursor == START and floor_of(keys[3]) then
    reason = 'the log begins in the archive'
  else
    reason = conflict(keys[1], keys[2], args[1], args[2], args[3])
  end
  if not reason and args[4] ~= '' then redis.call('HSET', keys[1], 'cursor', args[3], 'token', args[4]) end
  return reason
end

-- KEYS: tombstones, then stream, seen and snapshot for each aggregate. Returns, for each, its length (-1 if a
-- key holds something else), its snapshot and its tombstone.
local function read_headers(keys)
  local found = {}
  for i = 2, #keys, 3 do
    local length, snapshot = redis.pcall('XLEN', keys[i]), redis.pcall('GET', keys[i + 2])
    if failed(length) or not holds(keys[i + 1], 'hash') then length = -1 end
    local tombstone = length == 0 and redis.call('HGET', keys[1], keys[i]:match('[^.]*$'))
    found[#found + 1] = {length, type(snapshot) == 'string' and snapshot or '', tombstone or ''}
  end
  return found
end

-- `rows` and `touched` hold a column for each field of commit.py's Row and Touched. Keys are given as indexes
-- into KEYS, and what is unset is nil.

local function first_outcomes(keys, rows)
  local found, seen_keys, senders = {}, rows.seen_key, rows.sender
  for i = 1, #rows.entry do
    if seen_keys[i] then
      local outcome = redis.pcall('HGET', keys[seen_keys[i]], senders[i])
      if outcome and not failed(outcome) then
        found[#found + 1] = {rows.stream[i], senders[i], outcome}
      elseif outcome and rows.outcome[i] then
        return nil
      end
    end
  end
  return found
end

local function unwritable(keys, touched)
  for i = 3, 7 do
    if not holds(keys[i], i < 5 and 'stream' or 'zset') then return "one of the partition's keys holds another type" end
  end
  for i, before in ipairs(touched.before) do
    -- Even for a refusal, if it has ended: it may have been archived since it was loaded, with its outcomes.
    local must_match = touched.after[i] > before or touched.ended[i] or touched.loaded[i]
    if must_match and redis.pcall('XLEN', keys[touched.stream_key[i]]) ~= before then
      return touched.stream[i] .. ' was changed from outside, or archived'
    end
  end
end

local function write_rows(keys, rows, reply_entries, reply_seconds)
  local call, replied = redis.call, {}
  for i, record in ipairs(rows.record) do
    local stream_key, outcome, reply_key = rows.stream_key[i], rows.outcome[i], rows.reply_key[i]
    -- A record takes its command's entry id, so the log can't hold two for one entry.
    call('XADD', keys[3], rows.entry[i], 'stream', rows.stream[i], 'types', rows.types[i], 'json', record)
    if stream_key then call('XADD', keys[stream_key], rows.version[i], 'json', record) end
    if outcome then call('HSET', keys[rows.seen_key[i]], rows.sender[i], outcome) end
    if reply_key then
      -- A reply is only a copy, so a key that can't take it stops nothing.
      redis.pcall('XADD', keys[reply_key], '*', 'json', record)
      replied[reply_key] = true
    end
  end
  for key in pairs(replied) do
    redis.pcall('XTRIM', keys[key], 'MAXLEN', '~', reply_entries)
    call('EXPIRE', keys[key], reply_seconds)
  end
end

local function set_times(key, streams, times)
  for i, time in pairs(times) do
    if time == 'none' then redis.call('ZREM', key, streams[i]) else redis.call('ZADD', key, time, streams[i]) end
  end
end

local function write_streams(keys, touched, unborn_seconds)
  for i, before in ipairs(touched.before) do
    if before == 0 and touched.after[i] == 0 then
      redis.call('EXPIRE', keys[touched.seen_key[i]], unborn_seconds)
    elseif before == 0 then
      redis.call('PERSIST', keys[touched.seen_key[i]])
      redis.call('ZADD', keys[5], touched.at[i], touched.stream[i])
    end
  end
  for i, key in pairs(touched.snapshot_key) do redis.call('SET', keys[key], touched.snapshot[i]) end
  set_times(keys[6], touched.stream, touched.alarm)
  set_times(keys[7], touched.stream, touched.ended)
end

-- For the kinds that remember outcomes for a limited time. It forgets a little faster than it learns.
local function forget_outcomes(keys, rows, touched, unborn_seconds)
  local senders = {}
  for i, key in pairs(touched.senders_key) do
    if holds(keys[key], 'zset') then senders[touched.stream[i]] = keys[key] end
  end
  if not next(senders) then return end
  for i, entry in ipairs(rows.entry) do
    local key = senders[rows.stream[i]]
    if key and rows.outcome[i] then redis.call('ZADD', key, entry:match('%d+'), rows.sender[i]) end
  end
  for i, stream in ipairs(touched.stream) do
    local key = senders[stream]
    if key then
      local before, most = '(' .. touched.forget_before[i], #rows.entry + 100
      for _, sender in ipairs(redis.call('ZRANGE', key, '-inf', before, 'BYSCORE', 'LIMIT', 0, most)) do
        redis.call('HDEL', keys[touched.seen_key[i]], sender)
        redis.call('ZREM', key, sender)
      end
      if touched.after[i] == 0 then redis.call('EXPIRE', key, unborn_seconds) else redis.call('PERSIST', key) end
    end
  end
end

-- KEYS: position, commands, log, dead letters, streams, alarms, ended, an absent key, feeds, then those
-- that the batch names.
-- ARGV: the cache's token, the next token, the batch as MessagePack, then three limits.
local function commit(keys, args)
  local rows, touched, dead_letters = unpack(cmsgpack.unpack(args[3]))
  local last = rows.entry[#rows.entry]
  local reason = conflict(keys[1], keys[2], args[1], rows.entry[1], last) or unwritable(keys, touched)
  if reason then return {'conflict', reason} end
  -- Check 3. The worker assumes that every command is new, and decides the batch again if one isn't.
  local seen = first_outcomes(keys, rows)
  if not seen then return {'conflict', 'a hash of outcomes holds another type'} end
  if #seen > 0 then return {'seen', seen} end

  write_rows(keys, rows, args[4], args[5])
  write_streams(keys, touched, args[6])
  forget_outcomes(keys, rows, touched, args[6])
  for _, letter in ipairs(dead_letters) do
    redis.call('XADD', keys[4], '*', 'entry', letter[1], 'stream', letter[2], 'json', letter[3], 'error', letter[4])
  end
  redis.call('HSET', keys[1], 'cursor', last, 'token', args[2])
  fill_feeds(keys[9], rows)
  return {'committed'}
end

-- KEYS: position. ARGV: an entry. Returns how many processes in a row, with this one, have begun there.
local function count_start(keys, args)
  local stored = redis.call('HMGET', keys[1], 'start', 'starts')
  local starts = stored[1] == args[1] and stored[2] + 1 or 1
  redis.call('HSET', keys[1], 'start', args[1], 'starts', starts)
  return starts
end

-- While a partition's time is ahead of the store's clock, it runs slower by this share, so that they meet.
local SLOWING = 0.05

-- The time in the newest id that a stream has given out, or nothing if there is no such stream.
local function last_stamp(key)
  local info = redis.pcall('XINFO', 'STREAM', key)
  for i = 1, #info, 2 do
    if info[i] == 'last-generated-id' then return tonumber(info[i + 1]:match('%d+')) end
  end
end

-- Entry ids never go back, and deadlines come from them. So when the store's clock steps back, a partition's
-- time goes on from where it was. Returns that time, how far it is ahead of the store's, and `last_stamp`.
local function partition_time(clock_key, commands_key)
  local time, stamp = now(), last_stamp(commands_key)
  local clock = redis.call('HMGET', clock_key, 'ticked', 'ahead')
  local ticked, ahead = tonumber(clock[1]) or 0, tonumber(clock[2]) or 0
  local reached = math.max(ticked, stamp or 0)
  if time >= reached then return time, 0, stamp end
  ahead = math.max(ahead - math.floor(math.max(time + ahead - ticked, 0) * SLOWING), reached - time)
  return time + ahead, ahead, stamp
end

-- KEYS: clock, commands. Returns the partition's time, and how far that is ahead of the store's.
local function time_of(keys)
  local time, ahead = partition_time(keys[1], keys[2])
  return {time, ahead}
end

-- KEYS: alarms, clock, commands. ARGV: the silence that counts as an outage, how many outages to keep, the
-- most alarms to ring, and a unique prefix for their ids. Each alarm that is due becomes one `wake` command.
-- Returns for how many ms there is no need to call again, unless an alarm is set.
local function tick(keys, args)
  local time, ahead, stamp = partition_time(keys[2], keys[3])
  local clock = redis.call('HMGET', keys[2], 'ticked', 'outages')
  local ticked, outages = tonumber(clock[1]), clock[2] or ''
  local due = redis.call('ZRANGE', keys[1], '-inf', time, 'BYSCORE', 'LIMIT', 0, args[3], 'WITHSCORES')
  if not holds(keys[3], 'stream') then return redis.error_reply('WRONGTYPE the commands are not a stream') end

  if ticked and time - ticked > tonumber(args[1]) then
    local kept = {}
    for outage in outages:gmatch('%b[]') do kept[#kept + 1] = outage end
    kept[#kept + 1] = string.format('[%.0f,%.0f]', ticked, time)
    outages = table.concat(kept, ',', math.max(#kept - args[2] + 1, 1))
  end
  -- Each write costs a sync, so an idle clock leaves its mark only a few times within an outage's length.
  local mark = string.format('%.0f', time)
  if not ticked or ahead > 0 or time - ticked >= args[1] / 4 then
    redis.call('HSET', keys[2], 'ticked', mark, 'ahead', string.format('%.0f', ahead), 'outages', outages)
    ticked = time
  end
  -- Redis would give every new command the same time until its clock had caught up.
  if ahead > 0 and not stamp then
    redis.call('XADD', keys[3], 'MAXLEN', 0, mark .. '-0', 'json', '')
  elseif ahead > 0 and time > stamp then
    redis.call('XSETID', keys[3], mark .. '-0')
  end
  for i = 1, #due, 2 do
    local wake = string.format('{"type":"wake","due":%.0f,"outages":[%s]}', due[i + 1], outages)
    local envelope = '{"id":"%s-%d","stream":"%s","actor":"service.clock","command":%s}'
    redis.call('XADD', keys[3], '*', 'json', envelope:format(args[4], i, due[i], wake))
    redis.call('ZREM', keys[1], due[i])
  end
  if ahead > 0 then return 0 end
  local soonest = redis.call('ZRANGE', keys[1], 0, 0, 'WITHSCORES')[2]
  return math.max(math.min(ticked + args[1] / 4, tonumber(soonest) or math.huge) - time, 0)
end

-- The length of a worker's leases, with which its name ends. After the store's clock has stepped back, a dead
-- worker's heartbeat and leases have longer than that to run, so they are cut down to it.
local function lease_length(worker)
  return tonumber(worker:match('%-(%d+)ms$')) or math.huge
end

-- The worker ('' only looks) counts as alive for so many ms. Returns the living.
local function heartbeat(key, worker, milliseconds)
  local time = now()
  redis.call('ZREMRANGEBYSCORE', key, '-inf', time)
  if worker ~= '' then redis.call('ZADD', key, time + milliseconds, worker) end
  local living = redis.call('ZRANGE', key, 0, -1, 'WITHSCORES')
  for i = 1, #living, 2 do
    local latest = time + lease_length(living[i])
    if tonumber(living[i + 1]) > latest then redis.call('ZADD', key, latest, living[i]) end
  end
  return redis.call('ZRANGE', key, 0, -1)
end

-- The worker holds the lease for so many ms (0 gives it up). Returns 1 unless another holds it.
local function lease(key, worker, milliseconds)
  local holder = redis.call('GET', key)
  if holder and redis.call('PTTL', key) > lease_length(holder) then redis.call('PEXPIRE', key, lease_length(holder)) end
  if holder and holder ~= worker then return 0 end
  if milliseconds == '0' then redis.call('DEL', key) else redis.call('SET', key, worker, 'PX', milliseconds) end
  return 1
end

-- ARGV: a worker for each key, then a time for each. Returns an answer for each.
local function for_each_key(answer)
  return function(keys, args)
    local answers = {}
    for i, key in ipairs(keys) do answers[i] = answer(key, args[i], args[#keys + i]) end
    return answers
  end
end

-- SUFFIX is set by functions.py.
local function register(name, callback, flags)
  redis.register_function{function_name = 'rb_' .. name .. SUFFIX, callback = callback, flags = flags}
end

register('commit', commit, {})
register('advance', advance, {'allow-oom'})
register('tick', tick, {})
register('time', time_of, {'no-writes'})
register('count_start', count_start, {'allow-oom'})
register('unread', unread, {'no-writes'})
register('read_headers', read_headers, {'no-writes'})
register('resume', resume, {'allow-oom'})
register('open_feed', open_feed, {'allow-oom'})
register('keep_feed', keep_feed, {'allow-oom'})
register('close_feed', close_feed, {'allow-oom'})
register('heartbeat', for_each_key(heartbeat), {'allow-oom'})
register('lease', for_each_key(lease), {'allow-oom'})
