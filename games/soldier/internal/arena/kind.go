package arena

// Kind says how a triangle treats what touches it. The numbers are Soldat's.
type Kind uint8

// The kinds of triangle. Numbers 14 to 17 are walls for a third and a fourth team, and so stop nobody.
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
	RedBullets      Kind = 10 // stops only what team 1 fires
	RedSoldiers     Kind = 11
	BlueBullets     Kind = 12
	BlueSoldiers    Kind = 13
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

// StopsSoldiers reports whether a soldier with no team and no flag collides with the kind.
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

// stops reports whether a shape collides with the kind.
func (k Kind) stops(s Shape) bool {
	switch {
	case s == Flag:
		return k.StopsSoldiers() || k == FlagsOnly
	case s.outline() == Point:
		return k.StopsBullets() || k == RedBullets && s.team() == 1 || k == BlueBullets && s.team() == 2
	case k == CarriersOnly || k == NonCarriersOnly:
		return (k == CarriersOnly) == (s&carrierBit != 0)
	}
	return k.StopsSoldiers() || k == RedSoldiers && s.team() == 1 || k == BlueSoldiers && s.team() == 2
}

// shapeSet has a bit for each shape.
type shapeSet uint32

func (set shapeSet) has(s Shape) bool { return set&(1<<s) != 0 }

func (k Kind) stopped() (set shapeSet) {
	for s := range 2 * carrierBit {
		if k.stops(s) {
			set |= 1 << s
		}
	}
	return set
}
