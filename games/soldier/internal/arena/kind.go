package arena

// Kind says how a triangle treats what touches it. The numbers are Soldat's.
type Kind uint8

// The kinds of triangle. Numbers 10 to 17 stop one team's bullets or soldiers, and so nobody in a deathmatch.
const (
	Solid           Kind = 0
	BulletsOnly     Kind = 1 // soldiers pass through
	SoldiersOnly    Kind = 2 // bullets pass through
	Decor           Kind = 3 // everything passes through
	Ice             Kind = 4
	Deadly          Kind = 5
	Shredder        Kind = 6 // deadly too
	Hurts           Kind = 7
	Heals           Kind = 8
	Lava            Kind = 9
	Bouncy          Kind = 18
	Explodes        Kind = 19 // deadly too
	HurtsCarriers   Kind = 20 // solid; a carrier is a soldier with a flag
	CarriersOnly    Kind = 21
	NonCarriersOnly Kind = 22
	FlagsOnly       Kind = 23
	Background      Kind = 24
	BackgroundEdge  Kind = 25

	lastKind = BackgroundEdge
)

// StopsSoldiers reports whether a soldier collides with the kind.
func (k Kind) StopsSoldiers() bool { return k.stopsAll() || k == SoldiersOnly || k == NonCarriersOnly }

// StopsBullets reports whether bullets and grenades collide with the kind.
func (k Kind) StopsBullets() bool { return k.stopsAll() || k == BulletsOnly }

// Kills reports whether one touch is fatal.
func (k Kind) Kills() bool { return k == Deadly || k == Shredder || k == Explodes }

// Harms reports whether a touch costs any health.
func (k Kind) Harms() bool { return k.Kills() || k == Hurts || k == Lava }

func (k Kind) stopsAll() bool {
	return k == Solid || Ice <= k && k <= Lava || Bouncy <= k && k <= HurtsCarriers
}

// stops is a set of things that collide with a triangle.
type stops uint8

const (
	stopsSoldiers stops = 1 << iota
	stopsBullets
)

func (k Kind) stops() (s stops) {
	if k.StopsSoldiers() {
		s |= stopsSoldiers
	}
	if k.StopsBullets() {
		s |= stopsBullets
	}
	return s
}
