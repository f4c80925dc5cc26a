package mcpadapter

import (
	"cmp"
	"fmt"

	"github.com/sextant-nav/sextant/mcpserver"
)

const honesty = "\nCite file and line for each claim. If an answer says that it is incomplete, say what it could not see."

var prompts = []mcpserver.Prompt{{
	Name:        "pr-impact",
	Description: "What a pull request can break, and which tests to run",
	Params:      []mcpserver.Param{{Name: "base", Description: "the branch that it merges into (default: main)"}},
	Text: func(arguments map[string]string) string {
		return fmt.Sprintf(`Assess the changes on this branch with Sextant's tools.
1. Call impact with base %q.
2. For each changed declaration whose signature or behaviour differs, call callers, and use show on the callers that rely on what changed.
3. Report the callers that the change should have updated and didn't, the routes it reaches, the commands that run the relevant tests, and changed code that no test reaches.`,
			cmp.Or(arguments["base"], "main")) + honesty
	},
}, {
	Name:        "request-flow",
	Description: "How one request travels through the code",
	Params:      []mcpserver.Param{{Name: "route", Description: "a method and path, such as POST /login", Required: true}},
	Text: func(arguments map[string]string) string {
		return fmt.Sprintf(`Explain how a request is handled, with Sextant's tools.
1. Call trace with from %q. If no route matches, find it with map and view "routes".
2. Use show on the handler, and on each step that checks access, reads or writes data, or calls another service.
3. Describe the steps in order, from middleware to response, with the ways in which each can fail.`,
			arguments["route"]) + honesty
	},
}, {
	Name:        "architecture-review",
	Description: "The structure of the code, and where it is weak",
	Params:      []mcpserver.Param{{Name: "path", Description: "a folder to review (default: the whole repository)"}},
	Text: func(arguments map[string]string) string {
		return fmt.Sprintf(`Review the architecture of the code under %q with Sextant's tools.
1. Call map with that path for the outline, then with the views "deps", "services" and "review".
2. Check each finding with callers and show before you rely on it.
3. Describe the layers and what depends on what. Then list the weaknesses that matter most, each with the smallest change that would mend it.`,
			cmp.Or(arguments["path"], ".")) + honesty
	},
}}
