-- A game that stalls in one function. Its argument is the path of a GL library.

local ffi = require("ffi")
ffi.cdef([[
  void glXSwapBuffers(void *display, unsigned long drawable);
  int usleep(unsigned length);
]])
local gl = ffi.load(arg[1])

local World = { total = 0 }

function World.rebuild()
  for cell = 1, 20000000 do
    World.total = World.total * 0.5 + cell % 7
  end
end

local function play(frames)
  for _ = 1, frames do
    ffi.C.usleep(4000)
    gl.glXSwapBuffers(nil, 0)
  end
end

-- No finding counts a stall in the first half second.
play(125)
while true do
  play(12)
  World.rebuild()
end
