package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/daemon"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/jsonc"
	"github.com/sextant-nav/sextant/internal/search"
	"github.com/sextant-nav/sextant/internal/syntax"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/worktree"
	"github.com/sextant-nav/sextant/mcpserver"
	"github.com/sextant-nav/sextant/scipimport"
)

// capped is a project in which each command has a gigabyte of memory and twenty
// seconds of CPU, and finds no language server.
type capped struct {
	*testing.T
	root, home, path string
}

func newCapped(t *testing.T, files map[string]string) capped {
	if testing.Short() {
		t.Skip("reads large files")
	}
	t.Parallel()
	c := capped{t, testkit.Project(t, "-- sextant.toml --\n"), t.TempDir(), t.TempDir()}
	for _, program := range []string{"sextant", "git"} {
		found, err := exec.LookPath(program)
		c.must(errors.Join(err, os.Symlink(found, filepath.Join(c.path, program))))
	}
	for path, text := range files {
		testkit.Write(t, c.root, path, text)
	}
	return c
}

func (c capped) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

// run runs a shell line, and returns its exit status and all that it printed.
func (c capped) run(line string, args ...string) (int, string) {
	// macOS may refuse the cap on memory.
	cmd := exec.CommandContext(c.Context(), "/bin/sh", append([]string{"-c", "ulimit -t 20; ulimit -d 1048576 2>/dev/null; " + line, "sh"}, args...)...)
	cmd.Dir = c.root
	cmd.Env = []string{
		"HOME=" + c.home, "SEXTANT_HOME=" + c.home, "PATH=" + c.path, "GOMAXPROCS=2",
		"SEXTANT_NO_DAEMON=1", "SEXTANT_NO_INSTALL=1", "SEXTANT_ONLY_PATH=1",
	}
	out, _ := cmd.CombinedOutput() // the status says how it ended
	return cmd.ProcessState.ExitCode(), string(out)
}

type limitedAnswer struct {
	Total    int
	Complete bool
	Gaps     []struct{ Path, Reason string }
}

func (c capped) ask(question string) (answer limitedAnswer) {
	c.Helper()
	if status, out := c.run("sextant --json " + question + " 2>/dev/null"); status != 0 || json.Unmarshal([]byte(out), &answer) != nil {
		c.Fatalf("%s: status %d: %.2000s", question, status, out)
	}
	return answer
}

func (c capped) wantGap(answer limitedAnswer, path, reason string) {
	c.Helper()
	if answer.Complete || !slices.ContainsFunc(answer.Gaps, func(g struct{ Path, Reason string }) bool {
		return strings.HasPrefix(g.Path, path) && strings.Contains(g.Reason, reason)
	}) {
		c.Errorf("want a gap in %s that says %q: %.300v", path, reason, answer)
	}
}

// sourceFormats declare target, and a function that returns an expression.
var sourceFormats = map[string]string{
	"a.go":   "package a\nfunc target() int { return 0 }\nfunc f() int { return %s }\n",
	"a.ts":   "function target() { return 0 }\nfunction f() { return %s }\n",
	"a.rs":   "fn target() -> i32 { 0 }\nfn f() -> i32 { %s }\n",
	"a.py":   "def target(): return 0\ndef f(): return %s\n",
	"A.java": "class A { int target() { return 0; }\nint f() { return %s; } }\n",
	"a.cpp":  "int target() { return 0; }\nint f() { return %s; }\n",
	"a.rb":   "def target() 0 end\ndef f() %s end\n",
}

func nested(open, inside, closed string, depth int) string {
	return strings.Repeat(open, depth) + inside + strings.Repeat(closed, depth)
}

func TestLongChainsAreRead(t *testing.T) {
	const links = 2000
	files := map[string]string{}
	for path, format := range sourceFormats {
		files[path] = fmt.Sprintf(format, strings.Repeat("target() + ", links)+"0")
	}
	chain := strings.Repeat("if (x) { target(); } else ", links) + "{}"
	files["b.go"], files["b.ts"] = "package a\nfunc g(x bool) { "+chain+" }\n", "function g(x: boolean) { "+chain+" }\n"
	c := newCapped(t, files)
	for path := range sourceFormats {
		if got := c.ask("callers --brief " + path + ":target"); got.Total < links || strings.Contains(fmt.Sprint(got.Gaps), "nests deeper") {
			t.Errorf("%s: %+v", path, got)
		}
	}
}

func TestWhatIsPastALimitIsAGap(t *testing.T) {
	files := map[string]string{
		"large.go":           "package a\n//" + strings.Repeat("x", ingest.MaxSourceSize),
		"tsconfig.json":      strings.Repeat("[", 8<<20),
		"pyrightconfig.json": strings.Repeat("[", 8<<20),
		"Cargo.toml":         "a = " + strings.Repeat("[", 1<<20),
		"pom.xml":            strings.Repeat("<a>", 1<<20),
		"macro.rs":           "m!" + nested("(m!", "()", ")", 100_000) + ";\n#[cfg(" + nested("not(", "a", ")", 10_000) + ")]\nfn g() {}",
		"small.go":           "package a\nfunc small() {}\n",
	}
	for path, format := range sourceFormats {
		files[path] = fmt.Sprintf(format, nested("(", "target()", ")", syntax.MaxDepth))
	}
	files["a.go"] = fmt.Sprintf(sourceFormats["a.go"], nested("(", "target()", ")", 200_000))
	c := newCapped(t, files)
	c.must(os.Truncate(filepath.Join(c.root, "large.go"), 8<<30))
	root, err := os.OpenRoot(c.root)
	c.must(err)
	c.must(errors.Join(root.MkdirAll(strings.Repeat(strings.Repeat("d", 100)+"/", 50), 0o755), root.Close()))

	status := c.ask("status --all")
	for path := range sourceFormats {
		if path != "a.go" {
			c.wantGap(status, path, "nests deeper")
		}
	}
	c.wantGap(status, "a.go", "")
	c.wantGap(status, "ddd", "too long")
	c.wantGap(c.ask("callers --all small"), "large.go", "larger than 16 MiB")
	c.wantGap(c.ask("grep --all small"), "large.go", "larger than 64 MiB")
}

func TestAnOldVersionPastTheLimitIsAGap(t *testing.T) {
	c := newCapped(t, map[string]string{"a.go": "package a\nfunc Gone() {}\n//" + strings.Repeat("x", ingest.MaxSourceSize)})
	if status, out := c.run("git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm 1 && echo 'package a' > a.go"); status != 0 {
		t.Fatal(out)
	}
	c.wantGap(c.ask("impact"), "a.go", "larger than 16 MiB")
}

func TestWhatIsPastALimitIsRefused(t *testing.T) {
	// Its first document claims to be a gigabyte.
	var scip bytes.Buffer
	zipped := gzip.NewWriter(&scip)
	_, err := zipped.Write(binary.AppendUvarint([]byte{2<<3 | 2}, 1<<30))
	c := newCapped(t, map[string]string{"a.go": "package a\nfunc A() {}\n", "huge": "", "large/sextant.toml": strings.Repeat("#", 2<<20)})
	c.must(errors.Join(err, zipped.Close(), os.WriteFile(filepath.Join(c.root, "bomb.scip"), scip.Bytes(), 0o600)))
	testkit.Write(t, c.root, "huge", "sextant-bundle 1\n")
	c.must(os.Truncate(filepath.Join(c.root, "huge"), 8<<30))

	long := strings.Repeat("a", tool.MaxArgumentSize+1)
	for line, want := range map[string]string{
		`sextant callers "$1"`: "at most 64 KiB",
		`sextant grep "$1"`:    "at most 64 KiB",
		"sextant grep '" + strings.Repeat("(.?){999}", 100) + "'": "pattern is too large",
		"sextant grep '" + nested("(", "a", ")", 5000) + "'":      "nests too deeply",
		"sextant callers A --depth 21":                            "from 1 to 20",
		"sextant impact --diff huge":                              "larger than 64 MiB",
		"sextant impact --diff - < /dev/zero":                     "larger than 64 MiB",
		"sextant index --scip bomb.scip":                          "too large",
		"sextant pull --from huge":                                "too large",
		"sextant -C large status":                                 "1 MiB",
	} {
		if status, out := c.run(line, long); status != tool.ExitBadRequest || !strings.Contains(out, want) || len(out) > 1000 {
			t.Errorf("%.40s: status %d, want %q: %.1000s", line, status, want, out)
		}
	}
}

func TestTheLimitsAreStated(t *testing.T) {
	page, err := os.ReadFile(filepath.Join("..", "..", "docs", "limits.md"))
	if err != nil {
		t.Fatal(err)
	}
	size := func(n int64) string {
		units := []string{"KiB", "MiB", "GiB"}
		for n >>= 10; n >= 1024; n >>= 10 {
			units = units[1:]
		}
		return fmt.Sprint(n, units[0])
	}
	plain := strings.NewReplacer(",", "", " ", "")
	for row, limit := range map[string]any{
		"a source file":                size(ingest.MaxSourceSize),
		"any other file":               size(worktree.MaxFileSize),
		"files in a project":           worktree.MaxFiles,
		"nesting in other languages":   syntax.MaxDepth,
		"parsing one file":             syntax.TimeLimit,
		"nesting in a manifest":        jsonc.MaxDepth,
		"an argument":                  size(tool.MaxArgumentSize),
		"a regular expression":         search.MaxPatternSize,
		"`--depth`":                    tool.MaxDepth,
		"a patch":                      size(worktree.MaxFileSize),
		"an MCP request":               size(mcpserver.MaxRequestSize),
		"a call to the daemon":         size(daemon.MaxCallSize),
		"a SCIP index, decompressed":   size(scipimport.MaxIndexSize),
		"one document of a SCIP index": size(scipimport.MaxDocumentSize),
		"a bundle":                     size(bundle.MaxSize),
		"a bundle, decompressed":       size(bundle.MaxExpandedSize),
	} {
		if want := plain.Replace(fmt.Sprintf("|%s|%v", row, limit)); !strings.Contains(plain.Replace(string(page)), want) {
			t.Errorf("docs/limits.md has no row that gives %v for %s", limit, row)
		}
	}
}
