// Package agents wires Sextant into coding agents, and takes it out again.
//
// What each agent reads, and where, is one table. [Plan] turns the table into changes to files without
// touching any, so that a dry run, a real run and a removal are the same code. Files in the project
// are meant to be committed, and so hold no path of this machine.
package agents

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// An Agent is what one coding agent reads. A path is relative to the project's root, or starts with
// "~/" for the user's home.
type Agent struct {
	Name string
	// signs are files and folders, and programs commands on PATH, that show the agent to be in use.
	signs, programs []string

	servers []serverFile
	rules   rulesFile
	skill   string
	// hooks is the file for the hook that runs after an edit.
	hooks string
	// statusLine is the file for the status line, followed by others in which the user may have one.
	statusLine []string
	// next is what the user has yet to do; {program} and {args}, joined by commas, are filled in.
	next string
}

// A serverFile lists MCP servers.
type serverFile struct {
	// paths are alternatives: the first that exists, else the first.
	paths []string
	// keys are alternatives too: the first that the file has, else the last.
	keys [][]string
	// args follow the program. A file in the home folder serves every project, so there they are
	// preceded by -C and the root.
	args []string
	// oneList puts the program and its arguments together under "command".
	oneList bool
	// fields are the entry's other members.
	fields []field
}

type field struct {
	key   string
	value any
}

// A rulesFile holds instructions that the agent reads in every conversation.
type rulesFile struct{ path, header string }

var (
	usualKeys     = [][]string{{"mcpServers"}}
	usualArgs     = []string{"mcp"}
	workspaceArgs = []string{"-C", "${workspaceFolder}", "mcp"}
	stdio         = field{"type", "stdio"}
	agentsMD      = rulesFile{path: "AGENTS.md"}
)

func desktopFolder() string {
	if runtime.GOOS == "darwin" {
		return "~/Library/Application Support/Claude"
	}
	return "~/.config/Claude"
}

// All are the agents that can be wired.
var All = []*Agent{{
	Name:  "claude",
	signs: []string{".claude", "CLAUDE.md", "~/.claude"}, programs: []string{"claude"},
	// Without alwaysLoad the model has to search for the tools before it can use them.
	servers:    []serverFile{{paths: []string{".mcp.json"}, keys: usualKeys, args: usualArgs, fields: []field{{"alwaysLoad", true}}}},
	rules:      rulesFile{path: "CLAUDE.md"},
	skill:      ".claude/skills/sextant/SKILL.md",
	hooks:      ".claude/settings.json",
	statusLine: []string{".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json"},
	next:       "Claude Code asks you to approve the server when it next starts",
}, {
	Name:  "cursor",
	signs: []string{".cursor", ".cursorrules", "~/.cursor"}, programs: []string{"cursor", "cursor-agent"},
	servers: []serverFile{{paths: []string{".cursor/mcp.json"}, keys: usualKeys, args: workspaceArgs, fields: []field{stdio}}},
	rules:   rulesFile{".cursor/rules/sextant.mdc", "---\ndescription: Code navigation with Sextant\nalwaysApply: true\n---"},
}, {
	Name:  "codex",
	signs: []string{".codex", "~/.codex"}, programs: []string{"codex"},
	servers: []serverFile{{
		paths: []string{".codex/config.toml"}, keys: [][]string{{"mcp_servers"}}, args: usualArgs,
		// Codex withholds these otherwise, and the server would not find the user's daemon and settings.
		fields: []field{{"env_vars", []string{"SEXTANT_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"}}},
	}},
	rules: agentsMD,
	hooks: ".codex/hooks.json",
	next:  "Codex reads .codex only in a project that you trust, and runs a hook once you trust it in /hooks",
}, {
	Name:  "copilot",
	signs: []string{".github/copilot-instructions.md", ".github/instructions", ".vscode/mcp.json", "~/.copilot"}, programs: []string{"copilot"},
	servers: []serverFile{{paths: []string{".vscode/mcp.json"}, keys: [][]string{{"servers"}}, args: workspaceArgs, fields: []field{stdio}}},
	rules:   rulesFile{path: ".github/copilot-instructions.md"},
}, {
	Name:  "gemini",
	signs: []string{".gemini", "GEMINI.md", "~/.gemini"}, programs: []string{"gemini"},
	servers: []serverFile{{paths: []string{".gemini/settings.json"}, keys: usualKeys, args: usualArgs}},
	rules:   rulesFile{path: "GEMINI.md"},
	next:    "Gemini starts the server only in a folder that you trust",
}, {
	Name:  "kiro",
	signs: []string{".kiro", "~/.kiro"}, programs: []string{"kiro", "kiro-cli"},
	servers: []serverFile{{paths: []string{".kiro/settings/mcp.json"}, keys: usualKeys, args: usualArgs}},
	rules:   rulesFile{".kiro/steering/sextant.md", "---\ninclusion: always\n---"},
}, {
	Name:  "windsurf",
	signs: []string{".windsurf", ".windsurfrules", ".devin", "~/.codeium/windsurf", "~/.config/devin"}, programs: []string{"windsurf", "devin"},
	servers: []serverFile{
		{paths: []string{".devin/config.json"}, keys: usualKeys, args: usualArgs},                  // Devin Local
		{paths: []string{"~/.codeium/windsurf/mcp_config.json"}, keys: usualKeys, args: usualArgs}, // Cascade
	},
	rules: agentsMD,
}, {
	Name:  "adal",
	signs: []string{".adal", "~/.adal"}, programs: []string{"adal"},
	rules: agentsMD,
	next:  "AdaL documents no file for servers: inside it, type /mcp add sextant --command {program} --args \"{args}\"",
}, {
	Name:  "opencode",
	signs: []string{"opencode.json", "opencode.jsonc", ".opencode", "~/.config/opencode"}, programs: []string{"opencode"},
	servers: []serverFile{{
		paths: []string{"opencode.json", "opencode.jsonc"}, keys: [][]string{{"mcp", "servers"}, {"mcp"}}, // versions 2 and 1
		args: usualArgs, oneList: true, fields: []field{{"type", "local"}},
	}},
	rules: agentsMD,
}, {
	Name:    "claude-desktop",
	signs:   []string{desktopFolder()},
	servers: []serverFile{{paths: []string{desktopFolder() + "/claude_desktop_config.json"}, keys: usualKeys, args: usualArgs}},
	next:    "quit and restart Claude Desktop",
}}

// Find returns the agent of that name, or nil.
func Find(name string) *Agent {
	if i := slices.IndexFunc(All, func(a *Agent) bool { return a.Name == name }); i >= 0 {
		return All[i]
	}
	return nil
}

// Names returns the agents' names.
func Names(agents []*Agent) []string {
	names := make([]string, len(agents))
	for i, a := range agents {
		names[i] = a.Name
	}
	return names
}

// Detect returns the agents that the project or this machine shows to be in use.
func Detect(root, home string) []*Agent {
	present := func(sign string) bool { return exists(locate(root, home, sign)) }
	installed := func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}
	return slices.DeleteFunc(slices.Clone(All), func(a *Agent) bool {
		return !slices.ContainsFunc(a.signs, present) && !slices.ContainsFunc(a.programs, installed)
	})
}

// locate makes a path of the table absolute.
func locate(root, home, path string) string {
	switch {
	case isGlobal(path):
		return filepath.Join(home, path[2:])
	case filepath.IsAbs(path):
		return path
	}
	return filepath.Join(root, path)
}

func isGlobal(path string) bool { return strings.HasPrefix(path, "~/") }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
