package typescript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

var _ lang.Tester = (*language)(nil)

// runner is a program that runs test files.
type runner struct {
	// module is what its test files import, program what a script calls, and
	// global what its test files spell with no import.
	module, program, global string
	args                    []string
}

// runners are in the order in which a manifest's mention decides.
var runners = []runner{
	{module: "vitest", program: "vitest", args: []string{"npx", "vitest", "run"}},
	{module: "@jest/globals", program: "jest", args: []string{"npx", "jest", "--runTestsByPath"}},
	{module: "mocha", program: "mocha", args: []string{"npx", "mocha"}},
	{module: "ava", program: "ava", args: []string{"npx", "ava"}},
	{module: "@playwright/test", program: "playwright test", args: []string{"npx", "playwright", "test"}},
	{module: "node:test", program: "node --test", args: []string{"node", "--test"}},
	{module: "bun:test", program: "bun test", args: []string{"bun", "test"}},
	{global: "Deno.test(", program: "deno test", args: []string{"deno", "test"}},
}

var testName = regexp.MustCompile(`[._-](test|spec)\.[cm]?[jt]sx?$`)

// RunsWhole goes by the name that all runners agree on.
func (*language) RunsWhole(f *fact.File) bool { return testName.MatchString(f.Path) }

// Launchers returns nothing: a script has no entry point but its top level.
func (*language) Launchers(lang.Repository, lang.Symbol) []string { return nil }

// TestCommands runs whole files. A filter by title would silently miss the tests
// whose titles are computed.
func (*language) TestCommands(repo lang.Repository, tests []lang.Symbol, grain lang.Grain) []lang.Command {
	type run struct{ dir, args string }
	var runs lang.Groups[run, string]
	seen := map[string]bool{}
	for _, t := range tests {
		if !seen[t.Path()] && mayBeRun(t.File) {
			dir, args := runnerOf(repo, t.File)
			runs.Add(run{dir, strings.Join(args, " ")}, strings.TrimPrefix(t.Path(), dir+"/"))
		}
		seen[t.Path()] = true
	}
	var commands []lang.Command
	for _, r := range runs.Keys {
		args, files := strings.Fields(r.args), runs.Values[r]
		switch {
		case len(files) <= fewFiles:
		case grain == lang.ByProject && (args[0] == "node" || slices.Contains(args, "mocha")):
			// Given no files these look only in a few places; the package's script names the rest.
			args, files = []string{"npm", "test"}, nil
		case grain == lang.ByProject:
			args, files = strings.Fields(strings.TrimSuffix(r.args, " --runTestsByPath")), nil
		case grain == lang.ByFolder && slices.Contains(args, "vitest"):
			files = foldersOf(files)
		}
		for _, file := range files {
			if strings.HasPrefix(file, "-") || args[0] == "bun" {
				file = "./" + file
			}
			args = append(args, file)
		}
		commands = append(commands, lang.Command{Dir: r.dir, Args: args})
	}
	return commands
}

// fewFiles are named at any grain. A runner that has so few may be a project's
// second, which would take the first one's tests for its own.
const fewFiles = 8

// mayBeRun is false for a script that only calls something named like a test, such as bench.
func mayBeRun(f *fact.File) bool {
	return f.Test || testName.MatchString(f.Path) || f.Holds("import.meta.vitest") || ownRunner(f) >= 0
}

// foldersOf puts folders in place of files, but for those of a folder that has another of them below it.
func foldersOf(files []string) []string {
	var places []string
	for _, file := range files {
		dir := path.Dir(file) + "/"
		isAbove := func(other string) bool { return strings.HasPrefix(other, dir) && path.Dir(other)+"/" != dir }
		if dir != "./" && !slices.ContainsFunc(files, isAbove) {
			file = dir
		}
		if !slices.Contains(places, file) {
			places = append(places, file)
		}
	}
	return places
}

// ownRunner returns the index of the runner that a file itself names, or -1.
func ownRunner(f *fact.File) int {
	return slices.IndexFunc(runners, func(r runner) bool {
		return r.global != "" && f.Holds(r.global) ||
			slices.ContainsFunc(f.Imports, func(i fact.Import) bool { return i.Module == r.module })
	})
}

// runnerOf returns how to run a test file, and in which folder. What the file
// imports decides, or else the nearest manifest that names a runner.
func runnerOf(repo lang.Repository, f *fact.File) (dir string, args []string) {
	chosen := ownRunner(f)
	nearest := ""
	for dir = path.Dir(f.Path); ; dir = path.Dir(dir) {
		manifest, _ := parseManifest(repo.Read(path.Join(dir, packageJSON))) // none, or reported by status
		if manifest != nil && nearest == "" {
			nearest = dir
		}
		script, _ := object(manifest, "scripts")["test"].(string)
		for _, named := range []func(runner) bool{
			func(r runner) bool { return callsRunner(script, r.program) },
			func(r runner) bool {
				return object(manifest, "devDependencies")[r.program] != nil || object(manifest, "dependencies")[r.program] != nil
			},
		} {
			if chosen < 0 {
				chosen = slices.IndexFunc(runners, named)
			}
			if chosen >= 0 && named(runners[chosen]) {
				return dir, withLoader(runners[chosen].args, manifest, f)
			}
		}
		if dir == "." {
			break
		}
	}
	if nearest == "" {
		nearest = "."
	}
	if chosen < 0 {
		return nearest, []string{"npm", "test", "--"}
	}
	manifest, _ := parseManifest(repo.Read(path.Join(nearest, packageJSON)))
	return nearest, withLoader(runners[chosen].args, manifest, f)
}

// callsRunner reports whether a script has all the words of a program's command.
func callsRunner(script, program string) bool {
	words := strings.Fields(script)
	return !slices.ContainsFunc(strings.Fields(program), func(word string) bool { return !slices.Contains(words, word) })
}

// withLoader lets node run TypeScript through tsx, where the package has that.
func withLoader(args []string, manifest map[string]any, f *fact.File) []string {
	if args[0] == "node" && strings.Contains(path.Ext(f.Path), "ts") && object(manifest, "devDependencies")["tsx"] != nil {
		return []string{"node", "--import", "tsx", "--test"}
	}
	return args
}
