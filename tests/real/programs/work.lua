-- A mix of what Lua programs do: tables, strings, closures, sorting, coroutines and errors.
local state = 1
local function random(limit)
  state = (state * 1103515245 + 12345) % 2147483648
  return state // 256 % limit + 1
end

local function tree(depth)
  return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

local function size(node)
  return node[1] and 1 + size(node[1]) + size(node[2]) or 1
end

local function words()
  local parts, counts, distinct = {}, {}, 0
  for i = 1, 1500 do
    parts[i] = string.format("%s%d", ("ab"):rep(random(4)), random(300))
  end
  for word in table.concat(parts, " "):gsub("ba", "x"):gmatch("%w+") do
    counts[word] = (counts[word] or 0) + 1
  end
  for _ in pairs(counts) do distinct = distinct + 1 end
  return distinct
end

local function sorted()
  local numbers = {}
  for _ = 1, 1000 do table.insert(numbers, random(100000)) end
  table.sort(numbers, function(a, b) return a > b end)
  return numbers[500]
end

local Vector = {}
Vector.__add = function(a, b) return setmetatable({ x = a.x + b.x, y = a.y + b.y }, Vector) end

local function vectors()
  local sum = setmetatable({ x = 0, y = 0 }, Vector)
  for i = 1, 2000 do sum = sum + { x = math.sqrt(i), y = math.floor(i / 3) } end
  return math.floor(sum.x + sum.y)
end

local function control()
  local total = 0
  for value in coroutine.wrap(function() for i = 1, 500 do coroutine.yield(i) end end) do
    if not pcall(function() if value % 5 == 0 then error("fifth") end end) then
      total = total + value
    end
  end
  return total
end

local checksum = 0
for _ = 1, scale do
  checksum = (checksum * 31 + size(tree(10)) + words() + sorted() + vectors() + control()) % 1000003
end
print(checksum)
