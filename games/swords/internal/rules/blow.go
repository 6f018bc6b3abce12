package rules

import (
	"math"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

const (
	// A blow at MinSpeed does glancing times its zone's damage, and one at fullSpeed or more does all of it.
	glancing  = 0.5
	fullSpeed = 8.0
	// riposteBonus multiplies the damage of a blow that follows a parry.
	riposteBonus = 1.5

	// benefit is how long after a blow a parry still counts, for the error in a drawn pose.
	benefit = 10 * time.Millisecond
)

var zoneDamage = [...]float64{Head: 40, Torso: 28, Legs: 18}

// Hit is a wound.
type Hit struct {
	Attacker, Victim riposte.PlayerID
	Zone             Zone
	Damage           int
	Pos              geom.Vec3
	Fatal, Riposte   bool
}

// Describe lists the fields for Riposte.
func (h *Hit) Describe(f *riposte.Fields) {
	riposte.Who(f, &h.Attacker)
	riposte.Who(f, &h.Victim)
	riposte.Int(f, &h.Zone, Head, Legs)
	riposte.Int(f, &h.Damage, 0, MaxHealth)
	describePoint(f, &h.Pos)
	riposte.Bool(f, &h.Fatal)
	riposte.Bool(f, &h.Riposte)
}

// Blow is a hit on the attacker's screen that the defender's may yet parry. There is none if Victim is 0.
type Blow struct {
	Victim  riposte.PlayerID
	Zone    Zone
	Damage  int
	Pos     geom.Vec3
	Riposte bool
	At      time.Duration // on the attacker's tracker's clock
	Due     riposte.Tick
}

func (b *Blow) describe(f *riposte.Fields) {
	riposte.Who(f, &b.Victim).AuthorityOnly()
	riposte.Int(f, &b.Zone, Head, Legs).AuthorityOnly()
	riposte.Int(f, &b.Damage, 0, MaxHealth).AuthorityOnly()
	describePoint(f, &b.Pos).AuthorityOnly()
	riposte.Bool(f, &b.Riposte).AuthorityOnly()
	describeMoment(f, &b.At).AuthorityOnly()
	riposte.Stamp(f, &b.Due).AuthorityOnly()
}

func describeMoment(f *riposte.Fields, at *time.Duration) riposte.Field {
	return riposte.Int(f, at, -1<<61, 1<<61)
}

func (w *World) blowOf(attacker riposte.PlayerID) Blow {
	swing, _ := w.Swings.Get(attacker)
	return swing.Blow
}

// strike begins a blow.
func (w *World) strike(now riposte.Tick, by stroke, victim riposte.PlayerID, contact Contact) {
	attacker := w.Fighters.Edit(by.player)
	force := geom.Lerp(glancing, 1, min((by.speed()-MinSpeed)/(fullSpeed-MinSpeed), 1))
	answers := now < attacker.Riposte
	if answers {
		force *= riposteBonus
	}
	attacker.Spent, attacker.Riposte = now+spentTime, 0
	w.Swings.Edit(by.player).Blow = Blow{
		Victim: victim, Zone: contact.Zone, Damage: int(math.Round(force * zoneDamage[contact.Zone])), Pos: contact.Pos,
		Riposte: answers, At: by.moment(contact.share), Due: now + riposte.Tick(maxWait*TickRate/time.Second),
	}
}

// void cancels a waiting blow if its victim's blade met it before it landed, and reports whether it did.
func (w *World) void(attack stroke, defender riposte.PlayerID, contact Contact) bool {
	if blow := w.blowOf(attack.player); blow.Victim != defender || attack.moment(contact.share) > blow.At+benefit {
		return false
	}
	w.Swings.Edit(attack.player).Blow = Blow{}
	return true
}

// landBlows wounds with the blows that are due. One lands even if its attacker has fallen since, so two players can
// fell each other, and the better connection does not win the exchange.
func (w *World) landBlows(now riposte.Tick) {
	for id, swing := range w.Swings.All() {
		blow := swing.Blow
		if blow.Victim == 0 || now < blow.Due {
			continue
		}
		w.Swings.Edit(id).Blow = Blow{}
		victim := w.Fighters.Edit(blow.Victim)
		if victim == nil || victim.Health == 0 || w.Round.Get().Phase != Fighting {
			continue
		}
		victim.Health = max(victim.Health-blow.Damage, 0)
		if victim.Health == 0 {
			attacker := w.Fighters.Edit(id)
			attacker.Kills = min(attacker.Kills+1, maxCount)
		}
		w.Hits.Emit(Hit{id, blow.Victim, blow.Zone, blow.Damage, blow.Pos, victim.Health == 0, blow.Riposte})
	}
}
