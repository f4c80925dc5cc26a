package httpapi

import (
	"net"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/sextant-nav/sextant/internal/team"
)

// limits keeps one client from taking a replica for itself.
type limits struct {
	Options
	rates *lru.Cache[string, *rate.Limiter]

	mu sync.Mutex
	// transfers holds a semaphore for each organisation, and one for all webhooks.
	transfers map[string]chan struct{}
}

func newLimits(o Options) *limits {
	const remembered = 10_000
	rates, _ := lru.New[string, *rate.Limiter](remembered) // it fails only for a size below 1
	return &limits{Options: o, rates: rates, transfers: map[string]chan struct{}{}}
}

// request counts a request against a client's rate.
func (l *limits) request(client string) error {
	if l.Rate == 0 {
		return nil
	}
	limiter, known := l.rates.Get(client)
	if !known {
		limiter = rate.NewLimiter(rate.Limit(l.Rate), l.Burst)
		if first, raced, _ := l.rates.PeekOrAdd(client, limiter); raced {
			limiter = first
		}
	}
	if !limiter.Allow() {
		return team.Refusef(team.CodeTooMany, "more than %g requests a second; wait, and try again", l.Rate)
	}
	return nil
}

// stranger counts a request that proved nothing against its address. Those with a
// good token never count there, so a proxy's one address cannot lock them out.
func (l *limits) stranger(c *call) error {
	host, _, _ := net.SplitHostPort(c.RemoteAddr)
	return l.request("from " + host)
}

// transfer admits a request with a large body, and returns what ends it. It waits a
// little, since Sourcegraph's client sends all parts at once and does not try again.
func (l *limits) transfer(c *call) (release func(), err error) {
	const atOnce, patience = 16, 8 * time.Second
	l.mu.Lock()
	slots := l.transfers[c.token.Organisation]
	if slots == nil {
		slots = make(chan struct{}, atOnce)
		l.transfers[c.token.Organisation] = slots
	}
	l.mu.Unlock()
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-time.After(patience):
		return nil, team.Refusef(team.CodeUnavailable, "%d uploads are under way; try again", atOnce)
	case <-c.Context().Done():
		return nil, c.Context().Err()
	}
}
