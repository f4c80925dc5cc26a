package workspace

import (
	"sync"

	"github.com/sextant-nav/sextant/internal/tool"
)

// listeners are the requests that wait on the workspace. Work is shared, so all
// hear of all of it. A notice that nobody hears is kept for the next to come.
type listeners struct {
	mu      sync.Mutex
	current map[*func(tool.Progress)]bool
	unheard []tool.Progress
}

func (l *listeners) add(listen func(tool.Progress)) (remove func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.unheard {
		listen(p)
	}
	if l.unheard = nil; l.current == nil {
		l.current = map[*func(tool.Progress)]bool{}
	}
	l.current[&listen] = true
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.current, &listen)
	}
}

func (l *listeners) tell(p tool.Progress) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.current) == 0 && p.Notice != "" {
		l.unheard = append(l.unheard, p)
	}
	for listen := range l.current {
		(*listen)(p)
	}
}

func (l *listeners) notice(line string) { l.tell(tool.Progress{Notice: line}) }
