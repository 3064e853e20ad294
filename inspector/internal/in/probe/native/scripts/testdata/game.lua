-- Stalls for ever in the function that its argument names, once it has printed a line.
local ffi = require("ffi")
ffi.cdef("int usleep(unsigned microseconds);")
io.stdout:setvbuf("no")
local game = {}

function game.spin()
  print()
  local sum = 0
  while true do sum = sum + 1 end
end

function game.allocate()
  print()
  while true do game.kept = { {}, {} } end
end

game.read = function()
  print()
  pcall(io.read)
end

function game.nap()
  print()
  while true do ffi.C.usleep(1) end
end

function game.branch()
  print()
  local sum = 0
  while true do
    for i = 1, 3 do sum = sum % 7 + i end
    sum = math.sin(sum)
  end
end

local stall = game[arg[1]]
if arg[2] == "coroutine" then stall = coroutine.wrap(stall) end
stall()
