package impact_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

// TestScripts plays the comment of each archive on its files, which start out
// committed. A line is one of:
//
//	$ OP [NAME=VALUE]...     ask; a bare word is the symbol, and a bare --flag is true
//	+ TEXT                   the answer has this text, in which \n is a line break
//	- TEXT                   it has not
//	exit N                   its exit status
//	edit FILE | OLD | NEW    replace all of a text
//	sh LINE                  run a shell line
//	run                      run the answer's commands; their output is the answer
func TestScripts(t *testing.T) {
	testkit.NeedsServers(t)
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatal("no scripts", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			p := newPlayer(t, string(archive))
			for line := range strings.Lines(string(txtar.Parse(archive).Comment)) {
				p.play(strings.TrimSpace(line))
			}
		})
	}
}

type player struct {
	t        *testing.T
	root     string
	w        *testkit.Workspace
	request  tool.Request
	response tool.Response
}

func newPlayer(t *testing.T, archive string) *player {
	p := &player{t: t, root: testkit.Project(t, archive)}
	p.shell("git init -q -b main && git add -A && git commit -qm first")
	p.w = testkit.Open(t, p.root)
	return p
}

func (p *player) shell(line string) string {
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir = p.root
	cmd.Env = append(cmd.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func (p *player) play(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	rest = strings.ReplaceAll(rest, `\n`, "\n")
	switch verb {
	case "", "#":
	case "$":
		p.ask(strings.Fields(rest))
	case "+", "-":
		if strings.Contains(p.response.Output, rest) != (verb == "+") {
			p.t.Errorf("%s %v: want %s in\n%s", p.request.Op, p.request.Args, line, p.response.Output)
		}
	case "exit":
		if got := string(rune('0' + p.response.Exit)); got != rest {
			p.t.Errorf("%s %v: exit %s, want %s\n%s", p.request.Op, p.request.Args, got, rest, p.response.Output)
		}
	case "edit":
		parts := strings.Split(rest, " | ")
		text, err := os.ReadFile(filepath.Join(p.root, parts[0]))
		if err != nil || !strings.Contains(string(text), parts[1]) {
			p.t.Fatalf("%s: nothing to replace (%v)", line, err)
		}
		testkit.Write(p.t, p.root, parts[0], strings.ReplaceAll(string(text), parts[1], parts[2]))
	case "sh":
		p.shell(rest)
	case "run":
		var answer struct{ Commands []string }
		p.w.JSON(p.request.Op, p.request.Args, &answer)
		p.response.Output = p.shell(strings.Join(answer.Commands, " && "))
	default:
		p.t.Fatalf("unknown line %q", line)
	}
}

func (p *player) ask(words []string) {
	p.request = tool.Request{Op: words[0], Args: tool.Args{}}
	for _, word := range words[1:] {
		name, value, isPair := strings.Cut(word, "=")
		switch flag, isFlag := strings.CutPrefix(word, "--"); {
		case word == "--json":
			p.request.JSON = true
		case isFlag:
			p.request.Args[flag] = true
		case name == "diff":
			p.request.Args[name] = filepath.Join(p.root, value)
		case isPair:
			p.request.Args[name] = value
		default:
			p.request.Args["symbol"] = word
		}
	}
	if p.response = p.w.Do(p.t.Context(), p.request, nil); p.response.Error != nil {
		p.response.Output = p.response.Error.Error()
	}
}
