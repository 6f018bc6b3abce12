package manual

var match *page.Match[World, Input]

var keys *page.Controls

func input() rules.Input
func read(*page.Controls) rules.Input
func draw(*riposte.View[rules.World])
