-- Exercises much of the Lua interpreter in the same way on every run, for tools/compare-builds.
local t = {}
for i = 1, 60 do t[i] = (i * 7919) % 101 end
table.sort(t, function(a, b) return a > b end)
local s = table.concat(t, ",")
local words = {}
for w in s:gmatch("%d+") do words[w] = (words[w] or 0) + 1 end
local function fib(n) if n < 2 then return n end return fib(n-1) + fib(n-2) end
local co = coroutine.wrap(function(a) for i = 1, 3 do a = coroutine.yield(a * 2 // 1 | 3) end end)
local r = {fib(8), co(1), co(2), s:gsub("1(%d)", "%1x"), ("%5d %s %q %.2f"):format(3, "x", "a\nb", 1.5)}
local ok, e = pcall(function() local x = nil; return x.y end)
local mt = setmetatable({}, {__index = function(_, k) return k .. "!" end, __add = function() return 4 end, __close=function() end})
do local c <close> = mt; local k <const> = 5; r[#r+1] = mt.a .. (mt + k) end
local f = load(string.dump(fib)); local p = string.pack("i4z", 7, "ab"); string.unpack("i4z", p)
goto done
::done:: repeat table.remove(t) until #t < 50
for _, c in utf8.codes("héllo") do r[#r+1] = utf8.char(c):upper() end
collectgarbage(); io.write(#r, tonumber("0x10"), math.floor(2.5), s:rep(2):reverse():sub(1,5):len(), "\n")
