package tables

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sextant-nav/sextant/bench/internal/contender"
	"github.com/sextant-nav/sextant/bench/internal/program"
)

const (
	organisationSize    = 50
	organisationQueries = 200
	// mostSlower is the target for an organisation's p95 against one repository's.
	mostSlower = 10
	mostMemory = 1e9
)

// organisationTable uploads generated repositories to a team server, and asks the
// same questions of one and of all.
func organisationTable(ctx context.Context, b *Bench) (*Report, error) {
	random := rand.New(rand.NewPCG(b.Seed, 0))
	dir := filepath.Join(b.work, "organisation")
	repos, err := generateOrganisation(dir, b.Subjects[0].Repo, random)
	if err != nil {
		return nil, err
	}
	server, err := b.startServer(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer server.stop()
	b.say("indexing and uploading %d repositories", len(repos))
	if err := server.upload(ctx, dir, repos); err != nil {
		return nil, err
	}

	libraries := repos[:len(repos)/5]
	report := &Report{Header: []string{"question", "one repository, median / p95", fmt.Sprintf("%d repositories", len(repos)), "p95 ratio", "target", "met"}}
	for _, row := range []struct {
		title, op string
		isTarget  bool
		question  func() (repo string, args map[string]string)
	}{
		{"`callers` of a library's function", "callers", true, func() (string, map[string]string) {
			library := libraries[random.IntN(len(libraries))]
			return library.name, map[string]string{"symbol": library.name + "." + library.pick(random).name}
		}},
		{"`search` for three words", "search", true, func() (string, map[string]string) {
			r := repos[random.IntN(len(repos))]
			return r.name, map[string]string{"query": strings.Join(r.pick(random).words, " ")}
		}},
		{"`callers` of a function that every service calls", "callers", false, func() (string, map[string]string) {
			return repos[0].name, map[string]string{"symbol": repos[0].name + "." + repos[0].functions[0].name}
		}},
	} {
		b.say("asking: %s", row.title)
		one, all, err := server.compare(ctx, row.op, row.question)
		if err != nil {
			return nil, err
		}
		ratio, target, met := percentile(all, 95)/percentile(one, 95), "", ""
		if row.isTarget {
			target, met = fmt.Sprintf("%d×", mostSlower), report.verdict(ratio <= mostSlower)
		}
		spread := func(times []float64) string {
			return duration(percentile(times, 50)) + " / " + duration(percentile(times, 95))
		}
		report.add(row.title, spread(one), spread(all), fmt.Sprintf("%.1f×", ratio), target, met)
	}
	report.add("the server's peak memory", "", megabytes(server.peak), "", megabytes(mostMemory), report.verdict(server.peak <= mostMemory))
	return report, nil
}

func percentile(times []float64, p int) float64 {
	slices.Sort(times)
	return times[(len(times)-1)*p/100]
}

// teamServer is sextant-server on a folder of its own.
type teamServer struct {
	process              *exec.Cmd
	programs, url, token string
	// peak is the most resident memory that was seen, in bytes.
	peak float64
}

func (b *Bench) startServer(ctx context.Context, dir string) (*teamServer, error) {
	s := &teamServer{programs: filepath.Dir(b.Sextant)}
	if b.Sextant == "" {
		b.say("building sextant-server and scip-index")
		s.programs = b.work
		const commands = "github.com/sextant-nav/sextant/cmd/"
		if _, err := program.Output(program.Command(ctx, "", nil, "go", "build", "-o", b.work, commands+"sextant-server", commands+"scip-index")); err != nil {
			return nil, err
		}
	}
	binary, data := filepath.Join(s.programs, "sextant-server"), filepath.Join(dir, "data")
	token, err := program.Output(program.Command(ctx, "", nil, binary, "token", "--data", data, "--org", "bench", "--scope", "read,upload"))
	if err != nil {
		return nil, err
	}
	s.token = strings.TrimSpace(string(token))
	s.process = program.Command(ctx, "", nil, binary, "serve", "--data", data, "--listen", "127.0.0.1:0", "--rate", "0")
	log, err := s.process.StderrPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(log); s.url == ""; {
		var entry struct{ Msg, Address string }
		if !lines.Scan() {
			return nil, fmt.Errorf("the server ended before it listened: %w", s.process.Wait())
		}
		if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Msg == "listening" {
			s.url = "http://" + entry.Address
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return s, nil
}

func (s *teamServer) stop() {
	_ = s.process.Process.Signal(os.Interrupt) // it may have ended with the context
	_ = s.process.Wait()
}

func (s *teamServer) upload(ctx context.Context, dir string, repos []*generatedRepo) error {
	home, err := contender.NewSextant("", dir)
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home.Home) }()
	var uploads errgroup.Group
	uploads.SetLimit(runtime.NumCPU())
	for i, r := range repos {
		uploads.Go(func() error {
			_, err := program.Output(program.Command(ctx, filepath.Join(dir, r.name), []string{"SEXTANT_HOME=" + home.Home, "SEXTANT_TOKEN=" + s.token},
				filepath.Join(s.programs, "scip-index"), "--server", s.url, "--wait", "--repo", r.name, "--branch", "main", "--commit", fmt.Sprintf("%040x", i+1)))
			return err
		})
	}
	return uploads.Wait()
}

// compare times each question in its repository and in all, by turns. As many other
// questions come first, untimed, to open the indexes.
func (s *teamServer) compare(ctx context.Context, op string, question func() (string, map[string]string)) (one, all []float64, err error) {
	for i := range 2 * organisationQueries {
		repo, args := question()
		inAll, errAll := s.time(ctx, op, args)
		args["repo"] = repo
		inOne, errOne := s.time(ctx, op, args)
		if err := errors.Join(errAll, errOne); err != nil {
			return nil, nil, err
		}
		if i >= organisationQueries {
			one, all = append(one, inOne), append(all, inAll)
		}
		if i%20 == 0 {
			memory, err := program.MemoryOf(s.process.Process.Pid)
			if s.peak = max(s.peak, memory.Own); err != nil {
				return nil, nil, err
			}
		}
	}
	return one, all, nil
}

// time returns the seconds that a question took. Its answer must be complete.
func (s *teamServer) time(ctx context.Context, op string, args map[string]string) (float64, error) {
	body, _ := json.Marshal(args) // strings always encode
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+"/api/v1/query/"+op, bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + s.token}, "Accept": {"text/plain"}, "Content-Type": {"application/json"}}
	start := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	answer, err := io.ReadAll(response.Body)
	took := time.Since(start).Seconds()
	if err = errors.Join(err, response.Body.Close()); err == nil && (response.StatusCode != http.StatusOK || bytes.Contains(answer, []byte("INCOMPLETE"))) {
		err = fmt.Errorf("%s %v: %s: %.400s", op, args, response.Status, answer)
	}
	return took, err
}
