package loopcore

// Monotonic is the precise clock, which a game on Windows would have to read for itself.
var Monotonic = monotonic
