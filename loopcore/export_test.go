package loopcore

func ShortHistory(frames int64) *History { return &History{limit: frames} }
