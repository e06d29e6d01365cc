-- Nodes, their leases and their shards. Every node is sent each new roster, on the channel that
-- carries its messages, so all nodes agree on what came before a change and what came after.

local EPOCH, NODES, OWNERS, FENCES, MAILED = 1, 2, 3, 4, 5

local function now()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function read_roster()
  local packed = call('GET', P .. 'roster')
  if packed then return unpacked(packed) end
  local roster = { 0, {}, {}, {} }
  for i = 1, SHARDS do roster[OWNERS][i], roster[FENCES][i] = '', 0 end
  return roster
end

-- When it ends, by the engine's clock, and when it was renewed, by the node's.
local function lease_of(name)
  local packed = call('HGET', P .. 'leases', name)
  return packed and unpacked(packed) or { 0, 0 }
end

local function renew(name, milliseconds, alive)
  put(P .. 'leases', name, pack({ now() + milliseconds, alive }))
end

-- Gives each shard without an owner to the node that has the fewest, and tells everyone.
local function announce(roster, given_up)
  roster[EPOCH] = roster[EPOCH] + 1
  local loads = {}
  for _, owner in ipairs(roster[OWNERS]) do loads[owner] = (loads[owner] or 0) + 1 end
  for i, owner in ipairs(roster[OWNERS]) do
    if owner == '' then
      local best
      for _, node in ipairs(roster[NODES]) do
        local name, leaving = unpack(node)
        if not leaving and (not best or (loads[name] or 0) < (loads[best] or 0)) then best = name end
      end
      if best then
        roster[OWNERS][i], loads[best] = best, (loads[best] or 0) + 1
      end
      if best or given_up[i] then roster[FENCES][i] = roster[EPOCH] end
    end
  end
  roster[MAILED] = {}
  for i = 1, SHARDS do roster[MAILED][i] = tonumber(call('HGET', P .. 'mailed', i - 1) or 0) end
  local packed = pack(roster)
  call('SET', P .. 'roster', packed)
  for _, node in ipairs(roster[NODES]) do call('PUBLISH', P .. node[1], 'r' .. packed) end
end

-- Takes out `also` and every node whose lease has ended. Returns the shards that they had.
local function expel(roster, also)
  local kept, vacated, time = {}, {}, now()
  for _, node in ipairs(roster[NODES]) do
    local name = node[1]
    local ends, alive = unpack(lease_of(name))
    if ends > time and name ~= also then
      kept[#kept + 1] = node
    else
      call('HDEL', P .. 'leases', name)
      for i, owner in ipairs(roster[OWNERS]) do
        if owner == name then
          roster[OWNERS][i], vacated[i] = '', true
          -- The outage of its games began then, unless they were never loaded.
          if call('HGET', P .. 'running', i - 1) == name then
            local noted = tonumber(call('HGET', P .. 'alive', i - 1) or 0)
            put(P .. 'alive', i - 1, math.max(alive, noted))
          end
        end
      end
    end
  end
  roster[NODES] = kept
  return vacated
end

-- Returns what the running nodes serve if `about` differs from it, or else false.
function procedures.join(name, former_name, about, settings, milliseconds, alive)
  if call('EXISTS', P .. 'importing') == 1 then return '{}' end
  local roster = read_roster()
  local vacated = expel(roster, former_name)
  local theirs = #roster[NODES] > 0 and call('GET', P .. 'about')
  if theirs == about then theirs = false end
  if not theirs then
    call('MSET', P .. 'about', about, P .. 'format', FORMAT)
    put_all(P .. 'settings', settings)
    table.insert(roster[NODES], { name, false })
    renew(name, milliseconds, alive)
  end
  announce(roster, vacated)
  return theirs
end

-- All that a node writes and says. Returns the epoch, or false if it has no right to any more.
function procedures.exchange(name, commits, posts, renewal)
  local roster = read_roster()
  if lease_of(name)[1] <= now() then return false end
  for _, commit in ipairs(commits) do
    local i = commit[1] + 1
    if roster[OWNERS][i] ~= name or roster[FENCES][i] ~= commit[2] then return false end
  end
  for _, commit in ipairs(commits) do
    write_batch(commit[1], commit[3])
    if commit[3][4] then put(P .. 'running', commit[1], name) end
  end
  for _, post in ipairs(posts) do call('PUBLISH', P .. post[1], 'm' .. post[2]) end
  if renewal then
    renew(name, unpack(renewal))
    local count = #roster[NODES]
    local vacated = expel(roster)
    if #roster[NODES] < count then announce(roster, vacated) end
  end
  return roster[EPOCH]
end

function procedures.release(name, shards)
  local roster, vacated = read_roster(), {}
  for _, shard in ipairs(shards) do
    if roster[OWNERS][shard + 1] == name then
      roster[OWNERS][shard + 1], vacated[shard + 1] = '', true
    end
  end
  announce(roster, vacated)
  return true
end

function procedures.begin_leaving(name)
  local roster = read_roster()
  for _, node in ipairs(roster[NODES]) do node[2] = node[2] or node[1] == name end
  announce(roster, {})
  return true
end

function procedures.leave(name)
  local roster = read_roster()
  announce(roster, expel(roster, name))
  return true
end

function procedures.running_nodes()
  local count, time = 0, now()
  for _, node in ipairs(read_roster()[NODES]) do
    if lease_of(node[1])[1] > time then count = count + 1 end
  end
  return count
end
