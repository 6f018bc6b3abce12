package main

import "testing"

func TestSearchFindsTheMostThatKeepUpAndWhatGaveWay(t *testing.T) {
	for _, c := range []struct {
		server, load, want int
		limit              string
	}{{25, 99, 24, "server"}, {15, 99, 14, "server"}, {99, 23, 22, "load"}, {99, 99, 30, ""}, {0, 99, 0, "server"}} {
		var r matchesReport
		err := r.search(&matchesBench{From: 20, Step: 2, Most: 30}, func(n int) (h hosting, _ error) {
			if n > c.server {
				h.Late = 0.011
			}
			if n <= c.load {
				h.PacketsUp = matchTickRate
			}
			return h, nil
		})
		if err != nil || r.Matches != c.want || r.Limit != c.limit {
			t.Errorf("%+v: got %d, limited by %q, %v", c, r.Matches, r.Limit, err)
		}
	}
}
