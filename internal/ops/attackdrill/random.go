package attackdrill

import (
	"math/rand/v2"
	"slices"
)

func oneOf[T any](random *rand.Rand, all []T) T { return all[random.IntN(len(all))] }

// best returns one of the items with the highest score, at random. It never returns one whose score is negative.
func best[T any](random *rand.Rand, all []T, score func(T) int) (chosen T, ok bool) {
	highest, ties := 0, 0
	for _, item := range all {
		points := score(item)
		if points < highest {
			continue
		}
		if points > highest {
			highest = points
			ties = 0
		}
		// The nth of equal items replaces the choice with a chance of 1 in n, which makes all of them equally likely.
		ties++
		if random.IntN(ties) == 0 {
			chosen = item
		}
	}
	return chosen, ties > 0
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
