package httpapi

import (
	"fmt"
	"net"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"github.com/sextant-nav/sextant/internal/team"
	"github.com/sextant-nav/sextant/internal/team/records"
)

// limits keeps one client from taking a replica for itself.
type limits struct {
	Options
	rates *lru.Cache[string, *rate.Limiter]

	mu sync.Mutex
	// transfers holds the slots of each organisation.
	transfers map[records.ID]*team.Slots
}

func newLimits(o Options) *limits {
	const remembered = 10_000
	rates, _ := lru.New[string, *rate.Limiter](remembered) // it fails only for a size below 1
	return &limits{Options: o, rates: rates, transfers: map[records.ID]*team.Slots{}}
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

// transfer admits a token's request with a large body, and returns what ends it. A
// route that takes no token must call [limits.transferFor] itself.
func (l *limits) transfer(c *call) (release func(), err error) {
	if c.route.scopes == nil {
		return func() {}, nil
	}
	return l.transferFor(c, c.token.Org)
}

// transferFor waits a little, and then answers 503: Sourcegraph's client sends all
// parts at once, and does not try again after 429.
func (l *limits) transferFor(c *call, org records.ID) (release func(), err error) {
	const atOnce, patience = 16, 8 * time.Second
	l.mu.Lock()
	slots := l.transfers[org]
	if slots == nil {
		slots = team.NewSlots(atOnce, patience, fmt.Sprintf("%d uploads are under way", atOnce))
		l.transfers[org] = slots
	}
	l.mu.Unlock()
	return slots.Take(c.Context())
}
