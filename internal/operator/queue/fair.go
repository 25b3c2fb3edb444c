package queue

import (
	"context"
	"errors"
	"sync"
)

// errWaiting is neither a failure nor a success, so the key's backoff stays as it is.
var errWaiting = errors.New("waiting for one of its group's workers")

// ShareWorkers lets the keys of one group have at most that many workers, so that a group whose requests hang leaves
// workers for the others. It must be called before Start.
func (q *Queue[K]) ShareWorkers(most int, groupOf func(K) string) *Queue[K] {
	shares, reconcile := &shares[K]{most: most, groups: map[string]*group[K]{}}, q.reconcile
	q.reconcile = func(ctx context.Context, key K) error {
		if !shares.take(groupOf(key), key) {
			return errWaiting
		}
		defer func() {
			if next, found := shares.release(groupOf(key)); found {
				q.Enqueue(Edge, next) // it has had its turn in the queue already
			}
		}()
		return reconcile(ctx, key)
	}
	return q
}

type shares[K comparable] struct {
	most   int
	mu     sync.Mutex
	groups map[string]*group[K]
}

type group[K comparable] struct {
	running int
	// waiting are the keys that found all the group's workers busy, in order.
	waiting   []K
	isWaiting map[K]bool
}

func (s *shares[K]) take(name string, key K) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.groups[name]
	if g == nil {
		g = &group[K]{isWaiting: map[K]bool{}}
		s.groups[name] = g
	}
	if g.running < s.most {
		g.running++
		return true
	}
	if !g.isWaiting[key] {
		g.waiting, g.isWaiting[key] = append(g.waiting, key), true
	}
	return false
}

// release returns the key that has waited longest.
func (s *shares[K]) release(name string) (next K, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g := s.groups[name]
	if g.running--; len(g.waiting) > 0 {
		next, g.waiting, found = g.waiting[0], g.waiting[1:], true
		delete(g.isWaiting, next)
	} else if g.running == 0 {
		delete(s.groups, name)
	}
	return next, found
}
