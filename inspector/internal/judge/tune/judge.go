package tune

import "slices"

// judge sets each of a candidate's measures to its worst value on any display. It then fills in Fails and Works.
func (o *Options) judge(c *Candidate) {
	c.Findings = []string{}
	c.Fails = []string{}
	for _, cell := range c.Displays {
		c.JudderMS = max(c.JudderMS, cell.JudderMS)
		c.LatencyMS = max(c.LatencyMS, cell.LatencyMS)
		c.CPUPercent = max(c.CPUPercent, cell.CPUPercent)
		c.LostPercent = max(c.LostPercent, cell.LostPercent)
		c.OverrunPercent = max(c.OverrunPercent, cell.OverrunPercent)
		for _, id := range cell.Findings {
			if !slices.Contains(c.Findings, id) {
				c.Findings = append(c.Findings, id)
			}
		}
	}
	if len(c.Findings) > 0 {
		c.Fails = append(c.Fails, "findings")
	}
	if o.overCPU(*c) {
		c.Fails = append(c.Fails, "max-cpu")
	}
	if !o.meetsLatencyLimit(*c) {
		c.Fails = append(c.Fails, "max-latency")
	}
	if fault, _ := o.Trial.Fault(c.RateHz); fault != "" {
		c.Fails = append(c.Fails, fault)
	}
	c.Works = fits(*c) && !o.overruns(*c)
}

func (o *Options) overCPU(c Candidate) bool { return c.CPUPercent > o.MaxCPU }

func (o *Options) meetsLatencyLimit(c Candidate) bool {
	return c.LatencyMS <= o.MaxLatency.Seconds()*1000
}

// overruns reports whether a server ever needs longer than a tick for the tick's work. It is always false for a
// game with a display, because such a game catches up by running several updates in one frame.
func (o *Options) overruns(c Candidate) bool { return o.Server && c.OverrunPercent > 0 }

// runsCorrectly reports whether a candidate has no finding and no fault from a trial. It may still exceed a limit.
func (o *Options) runsCorrectly(c Candidate) bool {
	fault, _ := o.Trial.Fault(c.RateHz)
	return len(c.Findings) == 0 && fault == ""
}

func works(c Candidate) bool { return c.Works }

func fits(c Candidate) bool { return len(c.Fails) == 0 }
