#!lua
-- One webhook's outbox. ARGV: the webhook's id, an operation, and that operation's arguments.
-- KEYS: all webhooks, and for each a count that rises whenever it has new work. Then this one's own:
--   bodies    a hash from a message's id to its body, until it is delivered
--   due       a sorted set of those that are still tried, by when
--   given_up  a set of the others
--   tries     a hash from an id to its count of failures and the time of the first
--   gaps      a hash from a partition to the span of its log that is yet to be put here: from, to, changes
--   state     a hash of totals, and of the pause after a failure
--   log       a list of the latest failures
local endpoints, news, bodies, due, given_up, tries, gaps, state, log = unpack(KEYS)
local webhook, operation = ARGV[1], ARGV[2]
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function whole(number) return string.format('%d', number) end
local function announce() redis.call('HINCRBY', news, webhook, 1) end

local function widen_gap(partition, from, to)
  local old_from, old_to, changes = (redis.call('HGET', gaps, partition) or ''):match('(%d+) (%d+) (%d+)')
  from, to = math.min(from, old_from or from), math.max(to, old_to or to)
  redis.call('HSET', gaps, partition, string.format('%d %d %d', from, to, (changes or 0) + 1))
end

local operations = {}

-- The partition, the most messages and bytes, then each message's id, time and body. Returns how many
-- found no room.
function operations.add()
  local left_out = 0
  for i = 6, #ARGV, 3 do
    local is_full = redis.call('HLEN', bodies) >= tonumber(ARGV[4])
      or tonumber(redis.call('HGET', state, 'bytes') or 0) >= tonumber(ARGV[5])
    if is_full and redis.call('HEXISTS', bodies, ARGV[i]) == 0 then
      widen_gap(ARGV[3], ARGV[i + 1], ARGV[i + 1])
      left_out = left_out + 1
    elseif redis.call('HSETNX', bodies, ARGV[i], ARGV[i + 2]) == 1 then
      redis.call('HINCRBY', state, 'bytes', #ARGV[i + 2])
      redis.call('ZADD', due, ARGV[i + 1], ARGV[i])
    end
  end
  announce()
  return left_out
end

-- From, to, then partitions.
function operations.open_gaps()
  for i = 5, #ARGV do widen_gap(ARGV[i], ARGV[3], ARGV[4]) end
  announce()
end

-- The partition, its gap as it was read, and where it now begins, or '' if it is filled.
function operations.narrow_gap()
  if redis.call('HGET', gaps, ARGV[3]) ~= ARGV[4] then
    -- It has changed meanwhile. Unless it begins earlier, what was put here is still done with.
    local from, rest = (redis.call('HGET', gaps, ARGV[3]) or ''):match('(%d+) (.*)')
    local read_from, read_to = ARGV[4]:match('(%d+) (%d+)')
    if from == read_from then
      redis.call('HSET', gaps, ARGV[3], (ARGV[5] == '' and read_to or ARGV[5]) .. ' ' .. rest)
    end
  elseif ARGV[5] == '' then redis.call('HDEL', gaps, ARGV[3])
  else redis.call('HSET', gaps, ARGV[3], ARGV[5] .. ARGV[4]:match(' .*')) end
end

-- The ms for which to pause the webhook, the ms after which to give a message up, and the log's length.
-- Then for each attempt: the id, the ms until the next, and the log's entry, which is '' for a success.
function operations.settle()
  local is_working = false
  for i = 6, #ARGV, 3 do
    local id, entry = ARGV[i], ARGV[i + 2]
    local size = redis.call('HSTRLEN', bodies, id)
    is_working = is_working or entry == ''
    if size > 0 and entry == '' then
      redis.call('HINCRBY', state, 'bytes', -size)
      redis.call('HINCRBY', state, 'delivered', 1)
      redis.call('HSET', state, 'delivered_at', whole(now))
      redis.call('HDEL', bodies, id)
      redis.call('HDEL', tries, id)
      redis.call('ZREM', due, id)
      redis.call('SREM', given_up, id)
    elseif size > 0 then
      local count, first = (redis.call('HGET', tries, id) or ''):match('(%d+) (%d+)')
      redis.call('HSET', tries, id, string.format('%d %d', (count or 0) + 1, first or now))
      redis.call('LPUSH', log, entry)
      if now - (first or now) >= tonumber(ARGV[4]) then
        redis.call('ZREM', due, id)
        redis.call('SADD', given_up, id)
      else
        redis.call('ZADD', due, whole(now + ARGV[i + 1]), id)
      end
    end
  end
  redis.call('LTRIM', log, 0, ARGV[5] - 1)
  if is_working then redis.call('HDEL', state, 'failures') else redis.call('HINCRBY', state, 'failures', 1) end
  if ARGV[3] == '0' then redis.call('HDEL', state, 'paused_until')
  else redis.call('HSET', state, 'paused_until', whole(now + ARGV[3])) end
end

-- Messages' ids. They are due at once, and as new.
function operations.retry()
  for i = 3, #ARGV do
    if redis.call('HEXISTS', bodies, ARGV[i]) == 1 then
      redis.call('SREM', given_up, ARGV[i])
      redis.call('HDEL', tries, ARGV[i])
      redis.call('ZADD', due, 0, ARGV[i])
    end
  end
  redis.call('HDEL', state, 'paused_until')
  announce()
end

function operations.remove()
  redis.call('HDEL', endpoints, webhook)
  redis.call('HDEL', news, webhook)
  redis.call('UNLINK', bodies, due, given_up, tries, gaps, state, log)
end

-- A webhook that was removed meanwhile must leave no key behind.
if redis.call('HEXISTS', endpoints, webhook) == 0 then return 0 end
return operations[operation]() or 0
