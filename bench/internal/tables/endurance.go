package tables

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sextant-nav/sextant/bench/internal/churn"
	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// sample is what the daemon holds between two bursts of work.
type sample struct {
	program.Usage
	at   time.Duration
	disk float64
}

// gauges are what must level off: the peak of the last third may pass that of
// the earlier two by a fifth, and by the slack.
var gauges = []struct {
	name  string
	of    func(sample) float64
	unit  func(float64) string
	slack float64
}{
	{"the daemon's memory", func(s sample) float64 { return s.Own }, megabytes, 0},
	{"its servers' memory", func(s sample) float64 { return s.Descendants }, megabytes, 0},
	{"open files", func(s sample) float64 { return float64(s.Files) }, whole, 4},
	{"threads", func(s sample) float64 { return float64(s.Threads) }, whole, 2},
	{"child processes", func(s sample) float64 { return float64(s.Children) }, whole, 1},
	{"disk", func(s sample) float64 { return s.disk }, megabytes, 1e6},
}

func whole(n float64) string { return fmt.Sprintf("%.0f", n) }

// marathon is one daemon under a long run of changes and questions.
type marathon struct {
	*Bench
	sextant *contender.Sextant
	churn   *churn.Churn
	clients []*client
	pid     int
	samples []sample
}

func enduranceTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{Header: []string{"repository", "measure", "peak of the first third", "second", "last", "levels off"}}
	for _, s := range b.Subjects {
		if err := b.endure(ctx, report, s); err != nil {
			return report, fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	return report, nil
}

func (b *Bench) endure(ctx context.Context, report *Report, s *Subject) error {
	copied, err := b.copy(ctx, s.Repo, ".git")
	if err != nil {
		return err
	}
	temporary, err := os.MkdirTemp(b.work, "tmp-")
	if err = errors.Join(err, churn.Commit(ctx, copied)); err != nil {
		return err
	}
	m := &marathon{Bench: b}
	if m.sextant, err = b.sextant(ctx, copied); err != nil {
		return err
	}
	defer m.sextant.Close()
	m.sextant.Env = []string{"TMPDIR=" + temporary, "SEXTANT_NO_DAEMON="}
	b.say("%s: indexing", s.Name)
	if _, err := m.sextant.Run(ctx, "index"); err != nil {
		return err
	}
	calls, err := m.sextant.Calls(ctx)
	if err != nil {
		return err
	}
	if m.churn, err = churn.New(ctx, copied, calls, b.Seed); err != nil {
		return err
	}
	if err := m.run(ctx, calls); err != nil {
		return err
	}
	m.addGauges(report, s.Name)
	differences, err := m.againstRebuild(ctx)
	left, readErr := os.ReadDir(temporary)
	if err = errors.Join(err, readErr); err != nil {
		return err
	}
	asked, failures := 0, []string{}
	for _, c := range m.clients {
		asked, failures = asked+c.asked, append(failures, c.failures...)
	}
	report.Notes = append(report.Notes,
		fmt.Sprintf("%s: %d edits, %d branch switches and %d questions in %v, for %v of the daemon's and its servers' CPU.",
			s.Name, m.churn.Edits, m.churn.Switches, asked, b.Duration, m.samples[len(m.samples)-1].CPU.Round(time.Second)),
		fmt.Sprintf("No question failed: %s. The end state equals a rebuild: %s. Nothing is left in TMPDIR: %s.",
			report.verdict(len(failures) == 0), report.verdict(len(differences) == 0), report.verdict(len(left) == 0)))
	report.Details = slices.Concat(report.Details, failures[:min(len(failures), 20)], differences[:min(len(differences), 200)])
	for _, entry := range left {
		report.Details = append(report.Details, "left in TMPDIR: "+entry.Name())
	}
	return nil
}

func (m *marathon) run(ctx context.Context, calls []truth.Call) error {
	for i := range 4 {
		c := &client{sextant: m.sextant, calls: calls, random: rand.New(rand.NewPCG(m.Seed, uint64(i+1)))}
		if m.clients = append(m.clients, c); i%2 == 0 {
			var err error
			if c.session, err = contender.Connect(ctx, m.sextant.Command(ctx, "mcp")); err != nil {
				return err
			}
			defer c.session.Close()
		}
	}
	state, _ := filepath.Glob(filepath.Join(m.sextant.Home, "worktrees", "*", "daemon.pid"))
	if len(state) != 1 {
		return errors.New("no daemon runs")
	}
	text, _ := os.ReadFile(state[0])
	m.pid, _ = strconv.Atoi(strings.TrimSpace(string(text))) // UsageOf refuses 0
	before, err := program.UsageOf(m.pid)
	if err != nil {
		return err
	}
	for start := time.Now(); time.Since(start) < m.Duration; {
		if err := m.burst(ctx); err != nil {
			return err
		}
		now := sample{at: time.Since(start)}
		if now.Usage, err = program.UsageOf(m.pid); err != nil {
			log, _ := os.ReadFile(filepath.Join(filepath.Dir(state[0]), "daemon.log"))
			return fmt.Errorf("the daemon did not last: %w\n%s", err, log)
		}
		now.CPU -= before.CPU
		now.disk, _ = diskSize(m.sextant.Home) // a file may go as it is counted
		m.samples = append(m.samples, now)
		m.say("%v: daemon %s, servers %s, %d files, disk %s, CPU %v", now.at.Round(time.Second),
			megabytes(now.Own), megabytes(now.Descendants), now.Files, megabytes(now.disk), now.CPU)
		rest(ctx, min(time.Duration(float64(now.CPU)/m.Load), m.Duration)-time.Since(start))
	}
	return ctx.Err()
}

func rest(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// burst changes the tree while every client asks, and waits until the daemon has caught up.
func (m *marathon) burst(ctx context.Context) (err error) {
	var asking sync.WaitGroup
	for _, c := range m.clients {
		asking.Go(func() {
			for range 3 {
				c.ask(ctx)
				rest(ctx, time.Duration(c.random.IntN(200))*time.Millisecond)
			}
		})
	}
	for range 3 {
		err = errors.Join(err, m.churn.Change(ctx))
		rest(ctx, 150*time.Millisecond)
	}
	asking.Wait()
	for status := (struct{ Busy bool }{true}); err == nil && status.Busy; {
		rest(ctx, time.Second)
		var out string
		if out, err = m.sextant.Run(ctx, "status", "--json"); err == nil {
			err = json.Unmarshal([]byte(out), &status)
		}
	}
	return err
}

func (m *marathon) addGauges(report *Report, name string) {
	for _, g := range gauges {
		var peaks [3]float64
		for i, s := range m.samples {
			third := 3 * i / len(m.samples)
			peaks[third] = max(peaks[third], g.of(s))
		}
		report.add(name, g.name, g.unit(peaks[0]), g.unit(peaks[1]), g.unit(peaks[2]),
			report.verdict(peaks[2] <= 1.2*max(peaks[0], peaks[1])+g.slack))
	}
}

// againstRebuild returns the facts that only one of the worn index and a new one has.
func (m *marathon) againstRebuild(ctx context.Context) (differences []string, err error) {
	var facts [2]string
	for i := range facts {
		for _, args := range [][]string{{"index"}, {"verify"}, {"export", "facts"}} {
			if facts[i], err = m.sextant.Run(ctx, args...); err != nil {
				return nil, err
			}
		}
		if err := m.sextant.Clean(ctx); err != nil {
			return nil, err
		}
	}
	for i, side := range []string{"only after the run: ", "only in the rebuild: "} {
		others := map[string]int{}
		for line := range strings.Lines(facts[1-i]) {
			others[line]++
		}
		for line := range strings.Lines(facts[i]) {
			if others[line]--; others[line] < 0 {
				differences = append(differences, side+strings.TrimSpace(line))
			}
		}
	}
	return differences, nil
}
