package manual

import "github.com/riposte-net/riposte"

var match *page.Match[World, Input]

var keys *page.Controls

func input() rules.Input
func read(*page.Controls) rules.Input
func draw(*riposte.View[rules.World])
