---@param value number
---@param low number
---@param high number
local function clamp(value, low, high)
  return math.min(math.max(value, low), high)
end

-- Detects whether frame times are really uneven, or the timer is only noisy.
-- Really uneven times repeat or follow a pattern. Noise does not.
local function createCadence()
  local cadence = { unevenFor = 0 } -- Frames count as uneven for this many more frames.
  local intervals = { 0, 0, 0, 0 }
  local recurred = {}
  local departures = { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 }
  local products = { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 }
  local variance = 0
  local departuresSeen = 0

  ---@param interval number
  ---@param noise number
  function cadence.seeInterval(interval, noise)
    cadence.unevenFor = math.max(cadence.unevenFor - 1, 0)
    table.insert(recurred, 1, 0)
    recurred[33] = nil
    for _, earlier in ipairs(intervals) do
      if math.abs(interval - earlier) < noise / 16 then
        recurred[1] = 1
      end
    end
    table.insert(intervals, 1, interval)
    table.remove(intervals)
    local recurrences = 0
    for _, count in ipairs(recurred) do
      recurrences = recurrences + count
    end
    if recurrences > 4 + #recurred * 3 / 8 then
      cadence.unevenFor = 16
    end
  end

  -- With pure timer noise, the autocorrelation of frame times is -1/2 at lag 1, and 0 at longer lags.
  ---@param departure number
  function cadence.seeDeparture(departure)
    departuresSeen = math.min(departuresSeen + 1, 256)
    variance = variance + (departure * departure - variance) / departuresSeen
    local limit = math.max(0.3, 4.5 / math.sqrt(departuresSeen)) * variance
    for lag = 1, 12 do
      products[lag] = products[lag] + (departure * departures[lag] - products[lag]) / departuresSeen
      local excess = lag == 1 and (products[1] + variance / 2) / 0.7 or products[lag]
      if math.abs(excess) > limit then
        cadence.unevenFor = 16
      end
    end
    table.insert(departures, 1, departure)
    table.remove(departures)
  end
  return cadence
end

-- Estimates the true time of each vsync, by fitting a line to the timestamps (recursive least squares).
---@param last number
local function createRefreshFit(last)
  local fit = { correction = 0, period = 0, samples = 0, age = 0, shift = 0 }
  local cadence = createCadence()
  local offset = 0 -- This is the fitted time minus the newest timestamp.
  local noise = 0.001
  local noiseSamples = 4
  local outliers = 0
  local wasOutlier = false
  local offsetVariance = 0
  local covariance = 0
  local periodVariance = 0

  -- Frames are erratic if many are outliers, or if they vary too much for timer noise to explain.
  local function isErratic()
    return outliers > 2.5 or noise > math.min(fit.period / 6, 0.0013)
  end

  local function isUneven()
    return cadence.unevenFor > 0 or isErratic()
  end

  -- Returns the uncertainty of a corrected timestamp, in seconds.
  function fit.doubt()
    if not isUneven() then
      return math.min(12 / math.sqrt(fit.samples), 6) * noise
    end
    return (isErratic() or noise > 0.00075) and 0 or 4 * noise
  end

  ---@param interval number
  local function restart(interval)
    fit.period = interval
    fit.samples = 2
    fit.age = 0
    fit.shift = 0
    offset = 0
    wasOutlier = false
    offsetVariance = 1
    covariance = 1
    periodVariance = 2
  end

  ---@param now number
  function fit.see(now)
    local interval = now - last
    last = now
    fit.age = fit.age + interval
    fit.correction = 0
    noiseSamples = math.min(noiseSamples + 1, 32)
    if fit.period == 0 then
      restart(interval)
      return
    end
    offsetVariance = offsetVariance + 2 * covariance + periodVariance
    covariance = covariance + periodVariance
    local miss = interval - offset - fit.period
    local spread = math.sqrt(1 + offsetVariance)
    local bound = 5 * noise
    cadence.seeInterval(interval, noise)
    outliers = outliers * (1 - 1 / 64)
    noise = math.max(noise + (math.min(math.abs(miss) / spread, bound) - noise) / noiseSamples, 5e-6)

    -- One late frame says nothing about the display. Two in a row mean that the fit is wrong.
    if math.abs(miss) > bound * math.min(spread, 2) then
      outliers = outliers + 1
      if wasOutlier or fit.samples < 4 then
        restart(interval)
      else
        offset = -miss
        wasOutlier = true
      end
      return
    end
    if fit.samples >= 4 then
      cadence.seeDeparture(interval - fit.period)
    end
    local fade = 1 / (1 - 2 / 1024) -- Old samples fade, so the fit follows clock drift.
    local gain = 1 / (1 + offsetVariance)
    offset = -miss * gain
    fit.period = math.max(fit.period + miss * covariance * gain, 0)
    periodVariance = (periodVariance - covariance * covariance * gain) * fade
    offsetVariance = offsetVariance * gain * fade
    covariance = covariance * gain * fade
    fit.samples = math.min(fit.samples + 1, 1024)
    wasOutlier = false
    fit.correction = isUneven() and 0 or offset
  end
  return fit
end

-- Removes timer noise from the accumulator, so that frames run 1, 1, 1 updates and not 0, 2, 1.
-- It shifts the accumulator by under half a step, and undoes that later, so no time is gained or lost.
---@param step number
---@param maxFrame number
---@param slow number
---@param start number
function createSmoother(step, maxFrame, slow, start)
  local smoother = {}
  local fit = createRefreshFit(start)
  local lent = 0
  local framesSinceUpdate = 0

  -- Returns the updates due in this frame, or nil unless a frame is whole steps or a step is 2 to 8 frames.
  local function expectedUpdates()
    local steps = fit.period / slow / step
    local tolerance = 1 / 64 + 0.25 / fit.samples
    local whole = math.floor(steps + 0.5)
    if whole >= 1 and math.abs(steps - whole) < tolerance then
      return whole
    end
    local frames = math.floor(1 / math.max(steps, 0.1) + 0.5)
    if frames < 2 or frames > 8 or math.abs(frames * steps - 1) > tolerance then
      return nil
    end
    return framesSinceUpdate >= frames - 1 and 1 or 0
  end

  -- Nudges the accumulator, within the timer's uncertainty, so that the expected number of updates run.
  ---@param acc number
  local function keepPattern(acc)
    local updates = expectedUpdates()
    if updates == nil then
      return acc
    end
    local doubt = math.min(fit.doubt() / slow, step / 4)
    local low = updates * step + 1e-10
    local high = (updates + 1) * step - 1e-10
    if acc < low - doubt or acc > high + doubt then
      return acc
    end
    if fit.age > 0.5 or fit.samples < 8 then
      return clamp(acc, low, high)
    end
    -- The uncertainty shrinks over time, so move away from the step boundary while that is allowed.
    local kept = clamp(acc, low + doubt / 4, high - doubt / 4)
    fit.shift = clamp(fit.shift + kept - acc, -step / 4, step / 4)
    return kept
  end

  smoother.see = fit.see

  ---@param acc number
  ---@param dt number
  function smoother.add(acc, dt)
    local byClock = acc + dt / slow - lent
    local wanted = dt < maxFrame and keepPattern(byClock + fit.correction / slow + fit.shift) or byClock
    local result = math.max(clamp(wanted, byClock - 0.49 * step, byClock + 0.49 * step), acc)
    lent = result - byClock
    framesSinceUpdate = result >= step and 0 or framesSinceUpdate + 1
    return result
  end
  return smoother
end
