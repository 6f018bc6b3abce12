package rules

import (
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
)

const (
	// MaxFlight is the age at which a bullet that has met nothing fades.
	MaxFlight = 80
	// stabFlight gives the knife an arm's reach.
	stabFlight = 3
	// linger keeps a spent bullet's row for long enough to be in a snapshot, so that others see even a short flight.
	linger = 4
	// maxBulletsEach is more than one player can have in the air.
	maxBulletsEach = 40

	bulletGravity  = 2.25 * Gravity
	maxBulletSpeed = 63
	originStep     = 1
	bulletVelStep  = 1.0 / 16
	flightStep     = 1.0 / 16
)

// Bullet is a shot's whole flight. No field changes after it is fired, so it costs bandwidth once.
type Bullet struct {
	Origin, Vel geom.Vec2
	Born        riposte.Tick
	Flight      float64 // ticks until it meets terrain or fades
	Weapon      WeaponID
	Lag         riposte.Lag // how far behind the shooter saw the others
}

// Describe lists the fields for Riposte.
func (b *Bullet) Describe(f *riposte.Fields) {
	riposte.Vec2(f, &b.Origin, -extent, extent, originStep)
	riposte.Vec2(f, &b.Vel, -maxBulletSpeed, maxBulletSpeed, bulletVelStep)
	riposte.Stamp(f, &b.Born)
	riposte.Float(f, &b.Flight, 0, MaxFlight, flightStep)
	b.Weapon.describe(f)
	riposte.Delay(f, &b.Lag).AuthorityOnly()
}

// arc tabulates gravity and drag, which are linear: a bullet of any velocity is at origin + velocity x carry + drop.
var arc = func() (table [MaxFlight + 2]struct{ carry, drop float64 }) {
	kept, falling := 1.0, 0.0
	for age := 1; age < len(table); age++ {
		falling += bulletGravity
		table[age].carry, table[age].drop = table[age-1].carry+kept, table[age-1].drop+falling
		kept, falling = geom.Mul(kept, Drag), geom.Mul(falling, Drag)
	}
	return table
}()

// Arc says how many times its starting velocity a bullet has travelled at an age, and how far it has dropped besides.
func Arc(age float64) (carry, drop float64) {
	age = geom.Clamp(age, 0, MaxFlight)
	a, b, part := arc[int(age)], arc[int(age)+1], age-math.Floor(age)
	return geom.Lerp(a.carry, b.carry, part), geom.Lerp(a.drop, b.drop, part)
}

// At is the bullet's position at a moment, in ticks. Before and after its flight, it is at that end.
func (b Bullet) At(now float64) geom.Vec2 { return b.aged(min(now-float64(b.Born), b.Flight)) }

// End is the moment when the flight ends.
func (b Bullet) End() float64 { return float64(b.Born) + b.Flight }

// Lands reports whether the flight ends on terrain.
func (b Bullet) Lands() bool { return b.Flight < float64(b.longestFlight()) }

func (b Bullet) longestFlight() int {
	if b.Weapon == Knife {
		return stabFlight
	}
	return MaxFlight
}

func (b Bullet) aged(age float64) geom.Vec2 {
	carry, drop := Arc(age)
	return b.Origin.Add(b.Vel.Scale(carry)).Add(geom.V2(0, drop))
}

// lastTick is the tick in which the flight ends.
func (b Bullet) lastTick() riposte.Tick { return b.Born + riposte.Tick(b.Flight) + 1 }

// plot finds where the flight ends. It rounds first, so that the flight checked is the flight that everyone draws.
func (b *Bullet) plot(m *arena.Map, team Team) {
	b.Origin, b.Vel = roundTo(b.Origin, originStep), roundTo(b.Vel, bulletVelStep)
	b.Flight = float64(b.longestFlight())
	from := b.Origin
	for age := range b.longestFlight() {
		to := b.aged(float64(age + 1))
		if c, hit := m.Sweep(team.projectile(), from, to.Sub(from)); hit {
			b.Flight = float64(age) + math.Floor(c.Share/flightStep)*flightStep
			return
		}
		from = to
	}
}

func roundTo(v geom.Vec2, step float64) geom.Vec2 {
	return geom.V2(math.Round(v.X/step), math.Round(v.Y/step)).Scale(step)
}

// flyBullets ends the player's own bullets whose time has come.
func flyBullets(p *prediction) {
	for id, b := range p.World.Bullets.Owned(p.Player) {
		if p.Tick == b.lastTick() && Weapons[b.Weapon].Blast > 0 {
			explode(p, Blast{Pos: b.At(b.End()), Cause: Cause(b.Weapon)})
		}
		if p.Tick >= b.lastTick()+linger {
			p.World.Bullets.Remove(id)
		}
	}
}
