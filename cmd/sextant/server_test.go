package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/module"
	modzip "golang.org/x/mod/zip"

	"github.com/sextant-nav/sextant/internal/testkit"
)

// organisation is the repositories of testdata/organisation.txtar, and a team server.
type organisation struct {
	top, programs, url string
	env                []string
}

func newOrganisation(t *testing.T) *organisation {
	t.Helper()
	archive, err := os.ReadFile("testdata/organisation.txtar")
	if err != nil {
		t.Fatal(err)
	}
	o := &organisation{top: testkit.Project(t, ""), programs: t.TempDir()}
	if err := os.CopyFS(o.top, os.DirFS(testkit.Project(t, strings.ReplaceAll(string(archive), "PUBLISHED", o.top)))); err != nil {
		t.Fatal(err)
	}
	output(t, exec.Command("go", "build", "-ldflags=-w", "-o", o.programs, "../scip-index", "../sextant-server"))
	binary, data := filepath.Join(o.programs, "sextant-server"), t.TempDir()
	token := output(t, exec.Command(binary, "token", "--data", data, "--org", "acme", "--scope", "read,upload"))
	o.env = append(os.Environ(), "SEXTANT_HOME="+testkit.Home(t), "SEXTANT_NO_DAEMON=1", "SEXTANT_TOKEN="+strings.TrimSpace(token),
		"GITHUB_REPOSITORY=", "CI_PROJECT_PATH=", "CI_PROJECT_URL=", "CARGO_HOME="+t.TempDir(), "CARGO_NET_OFFLINE=false")

	server := exec.Command(binary, "serve", "--data", data, "--listen", "127.0.0.1:0", "--rate", "0")
	log, err := server.StderrPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = server.Process.Signal(os.Interrupt), server.Wait() })
	for lines := bufio.NewScanner(log); o.url == ""; {
		var entry struct{ Msg, Address string }
		if !lines.Scan() {
			t.Fatal("the server ended before it listened")
		}
		if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Msg == "listening" {
			o.url = "http://" + entry.Address
		}
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return o
}

func (o *organisation) command(repo string, words ...string) *exec.Cmd {
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = filepath.Join(o.top, repo), o.env
	return command
}

func (o *organisation) run(t *testing.T, repo string, words ...string) string {
	t.Helper()
	return output(t, o.command(repo, words...))
}

func (o *organisation) commit(t *testing.T, repo string) {
	t.Helper()
	o.run(t, repo, "git", "add", "--all")
	o.run(t, repo, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--allow-empty", "--message", "Work")
}

// upload does in a repository what its CI would.
func (o *organisation) upload(t *testing.T, repo string) {
	t.Helper()
	o.run(t, repo, "git", "init", "--quiet", "--initial-branch", "main")
	o.run(t, repo, "git", "remote", "add", "origin", "git@example.com:acme/"+repo+".git")
	testkit.Write(t, o.top, repo+"/.git/info/exclude", "node_modules\n")
	o.commit(t, repo)
	o.run(t, repo, filepath.Join(o.programs, "scip-index"), "--server", o.url, "--wait")
}

// publishModules puts two major versions of the Go library into a module proxy.
func (o *organisation) publishModules(t *testing.T) {
	t.Helper()
	for _, version := range []module.Version{{Path: "example.com/money", Version: "v1.4.0"}, {Path: "example.com/money/v2", Version: "v2.1.0"}} {
		release, goMod := testkit.Copy(t, filepath.Join(o.top, "go-money")), "module "+version.Path+"\n\ngo 1.22\n"
		testkit.Write(t, release, "go.mod", goMod)
		var zipped bytes.Buffer
		if err := modzip.CreateFromDir(&zipped, version, release); err != nil {
			t.Fatal(err)
		}
		for extension, content := range map[string]string{".zip": zipped.String(), ".mod": goMod, ".info": `{"Version":"` + version.Version + `"}`} {
			testkit.Write(t, o.top, "proxy/"+version.Path+"/@v/"+version.Version+extension, content)
		}
	}
	o.env = append(o.env, "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw")
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Errorf("lacks %q:\n%s", part, text)
			return
		}
	}
}

func TestALibraryAndItsUsersOnAServer(t *testing.T) {
	testkit.NeedsServers(t)
	o := newOrganisation(t)
	o.upload(t, "go-money") // which installs what it needs, before the module cache is moved
	o.publishModules(t)
	o.upload(t, "rust-money")
	o.run(t, "ts-money", "npm", "pack", "--silent")
	o.upload(t, "ts-money")
	for _, user := range []string{"shop", "till"} {
		o.run(t, "go-"+user, "env", "GOPROXY=file://"+o.top+"/proxy", "GOSUMDB=off", "go", "mod", "tidy")
		o.run(t, "rust-"+user, "cargo", "fetch", "--quiet")
		o.run(t, "ts-"+user, "npm", "install", "--silent", "--offline", "--no-audit", "--no-fund")
		for _, language := range []string{"go", "rust", "ts"} {
			o.upload(t, language+"-"+user)
		}
	}

	const both = "2 calls in 2 functions of 2 repositories, complete"
	for symbol, want := range map[string][]string{
		"Round":    {both, "go-shop] requires example.com/money/v2 v2.1.0", "money.Round(1)", "go-till] requires example.com/money v1.4.0", "cash.Round(2)"},
		"truncate": {both, "rust-shop] requires money 1.0", "money::truncate(1)", "rust-till] requires cash money 1", "cash::cut(2)"},
		"format":   {both, "ts-shop] requires @acme/money file:", "format(1)", "ts-till] requires @acme/money file:", "money.pretty(2)"},
	} {
		wantInOrder(t, o.run(t, "", "sextant", "callers", symbol, "--server", o.url, "--require-complete"), want...)
	}

	o.env = append(o.env, serverVariable+"="+o.url)
	wantInOrder(t, o.run(t, "", "sextant", "deps", "--org"), "6 requirements by 6 repositories of 9", "[example.com/acme/go-till]", "→ [example.com/acme/go-money]")
	wantInOrder(t, o.run(t, "", "sextant", "search", "drops the cents", "--org", "--json"), `"results":[{"repo":"example.com/acme/go-money"`, `"commits":{`)
	wantInOrder(t, o.run(t, "go-shop", "sextant", "callers", "Round", "--repo", ".", "--ref", "main"), "1 call in 1 function, complete")

	for _, c := range []struct {
		words []string
		exit  int
		want  string
	}{
		{[]string{"sextant", "callers", "Roundd", "--org"}, 2, "money.go:Round@example.com/acme/go-money"},
		{[]string{"sextant", "callers", "Round", "--repo", "nothing"}, 2, "nothing"},
		{[]string{"sextant", "impact", "Round", "--org", "--max-callers", "1"}, 1, "FAILED: 2 direct callers"},
		{[]string{"env", "SEXTANT_TOKEN=wrong", "sextant", "callers", "Round", "--org"}, 3, "set SEXTANT_TOKEN to a token that may read"},
	} {
		command := o.command("", c.words...)
		if out, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != c.exit || !strings.Contains(string(out), c.want) {
			t.Errorf("%v: status %d, want %d and %q:\n%s", c.words, command.ProcessState.ExitCode(), c.exit, c.want, out)
		}
	}

	// The checkout is two commits ahead of the upload, and the branch has moved elsewhere.
	uploaded := o.run(t, "go-shop", "git", "rev-parse", "HEAD")
	o.commit(t, "go-shop")
	o.run(t, "go-shop", filepath.Join(o.programs, "scip-index"), "--server", o.url, "--wait")
	o.run(t, "go-shop", "git", "checkout", "--quiet", "-b", "work", "HEAD~1")
	testkit.Write(t, o.top, "go-shop/README", "Work.\n")
	o.commit(t, "go-shop")
	o.commit(t, "go-shop")
	wantInOrder(t, o.run(t, "go-shop", "sextant", "pull", "--require-complete"), "pulled 1 file of commit "+uploaded[:12]+"; 0 had to be read")
}

func TestTheProgramLinksNoneOfTheServer(t *testing.T) {
	testkit.NeedsServers(t)
	for _, name := range strings.Fields(output(t, exec.Command("go", "list", "-deps", "."))) {
		for _, part := range []string{"internal/team", "internal/httpapi", "riverqueue", "jackc/pgx", "modernc.org/sqlite", "gocloud.dev", "danielgtaylor/huma"} {
			if strings.Contains(name, part) {
				t.Errorf("sextant imports %s", name)
			}
		}
	}
}
