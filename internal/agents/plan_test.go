package agents

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant-nav/sextant/internal/config"
)

// A machine has a project in "repo" and a home folder in "home".
type machine struct {
	*testing.T
	top     string
	options Options
}

func newMachine(t *testing.T, archive string) *machine {
	m := &machine{T: t, top: config.Canonical(t.TempDir())}
	m.options = Options{Root: m.top + "/repo", Home: m.top + "/home", Self: "/opt/sextant", Ledger: t.TempDir() + "/ledger", Agents: All}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	m.write("repo/", "")
	m.write("home/", "")
	for _, file := range txtar.Parse([]byte(archive)).Files {
		m.write(file.Name, string(file.Data))
	}
	return m
}

func (m *machine) check(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

// write makes a file, or a folder if path ends in a slash.
func (m *machine) write(path, text string) {
	m.check(os.MkdirAll(filepath.Dir(m.top+"/"+path), 0o755))
	if !strings.HasSuffix(path, "/") {
		m.check(os.WriteFile(m.top+"/"+path, []byte(text), 0o644))
	}
}

// files returns everything on the machine, with its mode and content.
func (m *machine) files() map[string]string {
	files := map[string]string{}
	m.check(filepath.Walk(m.top, func(path string, info fs.FileInfo, err error) error {
		data, _ := os.ReadFile(path) // a folder has none
		files[strings.TrimPrefix(path, m.top+"/")] = info.Mode().String() + " " + string(data)
		return err
	}))
	return files
}

func (m *machine) run(adjust func(*Options), names ...string) *Outcome {
	o := m.options
	if names != nil {
		o.Agents = slices.DeleteFunc(slices.Clone(All), func(a *Agent) bool { return !slices.Contains(names, a.Name) })
	}
	if adjust != nil {
		adjust(&o)
	}
	outcome := Plan(m.Context(), o)
	outcome.Apply()
	return outcome
}

func removal(o *Options) { o.Remove = true }

func (m *machine) expect(path string, want bool, parts ...string) {
	m.Helper()
	for _, part := range parts {
		if text := m.files()[path]; strings.Contains(text, part) != want {
			m.Errorf("%s has %q: %v, want %v\n%s", path, part, !want, want, text)
		}
	}
}

const lived = `
-- repo/.mcp.json --
{ "mcpServers": { } }
-- repo/.claude/settings.json --
{
    "hooks": {
        "PostToolUse": [
            {"matcher": "Write", "hooks": [{"type": "command", "command": "fmt"}]}
        ]
    }
}
-- repo/.vscode/mcp.json --
{
	// ours
	"servers": {
		"db": {"command": "db"}, // slow
	},
}
-- repo/.codex/config.toml --
model = "x" # keep
-- repo/.gemini/settings.json --
{"mcpServers": null}
-- repo/opencode.jsonc --
{"mcp": {"servers": {}}}
-- repo/AGENTS.md --
# Ours
-- repo/GEMINI.md --
-- repo/.cursor/ --
-- home/.codeium/windsurf/mcp_config.json --
{}
`

func TestAddOnceAndRemoveExactly(t *testing.T) {
	for name, archive := range map[string]string{"new": "", "lived in": lived} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, archive)
			m.check(exec.CommandContext(t.Context(), "git", "init", "-q", m.options.Root).Run())
			if archive != "" {
				m.check(os.Symlink("AGENTS.md", m.top+"/repo/CLAUDE.md"))
				m.check(os.Chmod(m.top+"/repo/.mcp.json", 0o600))
			}
			m.options.GitHooks = true
			before := m.files()
			if Plan(t.Context(), m.options); !cmp.Equal(before, m.files()) {
				t.Error("planning changed a file")
			}

			if outcome := m.run(nil); len(outcome.Problems) > 0 {
				t.Error(outcome.Problems)
			}
			for path, text := range m.files() {
				if strings.HasPrefix(path, "repo/") && (strings.Contains(text, m.top) || strings.Contains(text, m.options.Self)) {
					t.Errorf("%s holds a path of this machine", path)
				}
				if strings.Count(text, "sextant:begin") > 1 {
					t.Errorf("%s has the section twice", path)
				}
			}
			m.expect("repo/.git/hooks/pre-commit", true, "-rwx", "sextant hook commit")
			m.expect("home/.codeium/windsurf/mcp_config.json", true, m.options.Self, m.options.Root)
			if again := m.run(nil); len(again.Changes) > 0 {
				t.Errorf("a second run changed %s", again.Changes[0].Diff)
			}

			m.run(removal)
			if diff := cmp.Diff(before, m.files()); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRemovalKeepsLaterEditsAndOtherAgents(t *testing.T) {
	m := newMachine(t, "")
	m.run(nil, "codex", "opencode")
	_, toml, _ := strings.Cut(m.files()["repo/.codex/config.toml"], " ")
	m.write("repo/.codex/config.toml", toml+"\n[mcp_servers.db]\ncommand = \"db\"\n")
	m.run(removal, "codex")
	m.expect("repo/.codex/config.toml", true, " [mcp_servers.db]")
	m.expect("repo/AGENTS.md", true, "sextant:begin")
	m.run(removal, "opencode")
	m.expect("repo/AGENTS.md", false, "-rw")
}

func TestWhatIsTheUsersIsKept(t *testing.T) {
	m := newMachine(t, `
-- repo/.mcp.json --
{"mcpServers": {"sextant": {"command": "old", "args": [], "env": {"A": "b"}, "alwaysLoad": false}}}
-- repo/.cursor/mcp.json --
{"mcpServers": {"sextant": {"url": "https://team.example.com/mcp"}}}
-- repo/.gemini/settings.json --
{"mcpServers": {
-- repo/GEMINI.md --
read only
-- home/.claude/settings.json --
{"statusLine": {"type": "command", "command": "mine"}}
`)
	m.check(os.Chmod(m.top+"/repo/GEMINI.md", 0o444))
	before := m.files()
	outcome := m.run(nil, "claude", "cursor", "gemini")
	m.expect("repo/.mcp.json", true, `{"command": "sextant", "args": ["mcp"], "env": {"A": "b"}, "alwaysLoad": false}`)
	for _, path := range []string{"repo/.cursor/mcp.json", "repo/.gemini/settings.json", "repo/GEMINI.md", "repo/.claude/settings.local.json"} {
		if after := m.files()[path]; after != before[path] {
			t.Errorf("%s became %q", path, after)
		}
	}
	if p := outcome.Problems; len(p) != 2 || !strings.HasPrefix(p[0], ".gemini/settings.json was left alone: not valid JSON: line") {
		t.Errorf("problems: %q", p)
	}
}

func TestNoGlobalAndNoHooks(t *testing.T) {
	m := newMachine(t, "-- home/rules.md --\nmine\n")
	m.check(os.Symlink("../home/rules.md", m.top+"/repo/CLAUDE.md"))
	before := m.files()
	m.run(func(o *Options) { o.NoGlobal, o.NoHooks = true, true })
	for path, text := range m.files() {
		if strings.HasPrefix(path, "home/") && text != before[path] || strings.Contains(text, " hook ") {
			t.Errorf("%s became %q", path, text)
		}
	}
}

func TestPinnedCommandStaysButNeverLeavesTheProject(t *testing.T) {
	m := newMachine(t, "")
	m.run(func(o *Options) { o.Command = []string{"mise", "exec", "--", "sextant"} }, "claude")
	m.run(nil, "claude", "cursor", "windsurf")
	m.expect("repo/.cursor/mcp.json", true, `"command": "mise"`, `["exec", "--", "sextant", "-C", "${workspaceFolder}", "mcp"]`)
	m.expect("repo/.claude/settings.json", true, "mise exec -- sextant hook edit")
	m.expect("repo/CLAUDE.md", true, "`mise exec -- sextant callers")
	m.expect("home/.codeium/windsurf/mcp_config.json", false, "mise")

	m.run(func(o *Options) { o.Command = []string{"sextant"} }, "claude")
	for _, path := range []string{".mcp.json", ".claude/settings.json", ".claude/settings.local.json", "CLAUDE.md"} {
		m.expect("repo/"+path, false, "mise")
	}
}

func TestGlobalFileHasAnEntryForEachProject(t *testing.T) {
	const path = "home/.codeium/windsurf/mcp_config.json"
	m := newMachine(t, "-- other shop/ --\n")
	m.run(nil, "windsurf")
	m.run(func(o *Options) { o.Root = m.top + "/other shop" }, "windsurf")
	m.expect(path, true, `"sextant"`, `"sextant-other-shop"`)
	m.run(removal)
	m.expect(path, false, m.options.Root)
	m.expect(path, true, m.top+"/other shop")
}

func TestGitHookJoinsOnlyAShellScript(t *testing.T) {
	m := newMachine(t, "")
	m.options.GitHooks, m.options.Agents = true, nil
	if outcome := m.run(nil); len(outcome.Problems) != 1 {
		t.Errorf("outside git: %q", outcome.Problems)
	}
	m.check(exec.CommandContext(t.Context(), "git", "init", "-q", m.top).Run())
	m.write(".git/hooks/pre-commit", "#!/usr/bin/env python3\n")
	if outcome := m.run(nil); len(outcome.Problems) != 1 {
		t.Errorf("in Python: %q", outcome.Problems)
	}
	m.write(".git/hooks/pre-commit", "#!/usr/bin/env bash\nexec lint\n")
	m.run(nil)
	m.expect(".git/hooks/pre-commit", true, "sextant -C repo/ hook commit || true; fi\n# sextant:end\nexec lint\n")
}

func TestDetect(t *testing.T) {
	m := newMachine(t, "-- repo/.cursor/ --\n-- repo/AGENTS.md --\n-- home/.codex/ --\n-- bin/gemini --\n")
	m.check(os.Chmod(m.top+"/bin/gemini", 0o755))
	t.Setenv("PATH", m.top+"/bin")
	if got := Names(Detect(m.options.Root, m.options.Home)); !slices.Equal(got, []string{"cursor", "codex", "gemini"}) {
		t.Errorf("got %q", got)
	}
}
