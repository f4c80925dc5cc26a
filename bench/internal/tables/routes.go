package tables

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// route is a method and a full pattern, with its handler as path:Name. An inline function has no name.
type route struct{ method, pattern, handler string }

func (r route) String() string { return r.method + "\t" + r.pattern + "\t" + r.handler }

// routesFound is the share of a repository's routes that must be found.
const routesFound = 0.98

func routesTable(ctx context.Context, b *Bench) (*Report, error) {
	report := &Report{
		Header: []string{"repository", "routes", "found", "missed", "invented", "target met"},
		Notes: []string{fmt.Sprintf("A route is found if its method, full pattern and handler are right. The target is %.0f%%, with none invented.",
			100*routesFound)},
	}
	for _, s := range b.Subjects {
		want, err := readRoutes(filepath.Join(b.Questions, s.Name+"-routes.tsv"))
		if err != nil {
			return nil, err
		}
		got, err := b.routes(ctx, s)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		missed, invented := without(want, got), without(got, want)
		found := len(want) - len(missed)
		report.add(s.Name, len(want), found, len(missed), len(invented), report.verdict(float64(found) >= routesFound*float64(len(want)) && len(invented) == 0))
		for i, r := range slices.Concat(missed, invented) {
			kind := "missed"
			if i >= len(missed) {
				kind = "invented"
			}
			if b.Misses {
				report.Details = append(report.Details, kind+"\t"+s.Name+"\t"+r.String())
			}
		}
	}
	return report, nil
}

func without(routes, others []route) []route {
	return slices.DeleteFunc(slices.Clone(routes), func(r route) bool { return slices.Contains(others, r) })
}

func readRoutes(name string) ([]route, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("%w; write that file, or give --questions", err)
	}
	var routes []route
	for i, line := range strings.Split(string(data), "\n") {
		if line = strings.TrimRight(line, "\r"); line == "" || line[0] == '#' {
			continue
		}
		fields := strings.Split(line, "\t")
		if len(fields) != 3 {
			return nil, fmt.Errorf("%s:%d: a line is a method, a pattern and path:Handler, with tabs between", name, i+1)
		}
		routes = append(routes, route{fields[0], fields[1], fields[2]})
	}
	if routes == nil {
		return nil, fmt.Errorf("%s holds no routes", name)
	}
	return routes, nil
}

// routes returns those that Sextant lists, starting from no index.
func (b *Bench) routes(ctx context.Context, s *Subject) ([]route, error) {
	sextant, err := b.sextant(ctx, s.Repo)
	if err != nil {
		return nil, err
	}
	defer sextant.Close()
	b.say("%s: routes", s.Name)
	sextant.Env = append(sextant.Env, "SEXTANT_NO_DAEMON=1")
	out, err := sextant.Run(ctx, "routes", "--json", "--all")
	if err != nil {
		return nil, err
	}
	var answer struct {
		Routes []struct {
			Method, Pattern string
			Handler         struct {
				Name, Path string
				Inline     bool
			}
		}
	}
	if err := json.Unmarshal([]byte(out), &answer); err != nil {
		return nil, fmt.Errorf("routes printed no JSON: %w", err)
	}
	var routes []route
	for _, r := range answer.Routes {
		name := r.Handler.Name[strings.LastIndexAny(r.Handler.Name, ".:")+1:]
		if r.Handler.Inline {
			name = ""
		}
		routes = append(routes, route{r.Method, r.Pattern, r.Handler.Path + ":" + name})
	}
	return routes, nil
}
