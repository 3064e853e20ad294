package scenes

import "github.com/loopscope/loopscope/loopcore"

// The integrators, as values of their parameter.
const (
	semiImplicit = iota
	euler
	verlet
)

func integratorParam(value *float64) loopcore.Param {
	return loopcore.Param{
		Name: "integrator", Value: value, Choices: []string{"semi-implicit", "euler", "verlet"},
		Help: "semi-implicit changes speed and then moves; euler moves first; verlet does half of each",
	}
}

// integrate advances a position and a velocity under an acceleration.
func integrate(method, x, v, dt float64, acceleration func(x float64) float64) (float64, float64) {
	switch method {
	case euler:
		return x + float64(v*dt), v + float64(acceleration(x)*dt)
	case verlet:
		v += float64(acceleration(x) * dt / 2)
		x += float64(v * dt)
		return x, v + float64(acceleration(x)*dt/2)
	default:
		v += float64(acceleration(x) * dt)
		return x + float64(v*dt), v
	}
}
