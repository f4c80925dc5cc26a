package main

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/sextant-nav/sextant/internal/tool"
)

const (
	barDelay    = 300 * time.Millisecond // a quick answer shows no bar
	barInterval = 100 * time.Millisecond
	barCells    = 24
	eraseLine   = "\r\x1b[K"
)

// A progressBar prints notices, and on a terminal keeps one line below them that shows the work under way.
type progressBar struct {
	out   terminal
	began time.Time

	mu      sync.Mutex
	current tool.Progress
	timer   *time.Timer // nil when nothing more is to be drawn
	drawn   bool
}

func newProgressBar(out terminal) *progressBar {
	b := &progressBar{out: out, began: time.Now()}
	if out.width > 0 {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.timer = time.AfterFunc(barDelay, b.draw)
	}
	return b
}

func (b *progressBar) update(p tool.Progress) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p.Notice == "" {
		b.current = p
		return
	}
	b.erase()
	b.out.note("sextant: %s", p.Notice)
}

// clear removes the bar for good.
func (b *progressBar) clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.timer != nil {
		b.timer.Stop()
		b.timer = nil
	}
	b.erase()
}

func (b *progressBar) draw() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.timer == nil {
		return
	}
	b.timer.Reset(barInterval)
	if b.current.Stage != "" {
		_, _ = io.WriteString(b.out, eraseLine+barLine(b.current, time.Since(b.began), b.out.width))
		b.drawn = true
	}
}

func (b *progressBar) erase() {
	if b.drawn {
		_, _ = io.WriteString(b.out, eraseLine)
		b.drawn = false
	}
}

// barLine is narrower than the terminal, since a line that wraps can't be erased.
func barLine(p tool.Progress, elapsed time.Duration, width int) string {
	line := p.Stage
	if p.Total > 0 {
		filled := barCells * min(max(p.Done, 0), p.Total) / p.Total
		line += fmt.Sprintf(" [%-*s] %d/%d", barCells, strings.Repeat("=", filled), p.Done, p.Total)
	}
	runes := []rune(fmt.Sprintf("%s %s", line, elapsed.Truncate(time.Second)))
	return string(runes[:min(len(runes), width-1)])
}
