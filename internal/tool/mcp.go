package tool

import (
	"cmp"
	"maps"
	"strings"
)

// MCPInstructions is what an agent is told when it connects.
const MCPInstructions = "Compiler-exact code navigation for this repository, fresh after every edit. " +
	"Use it before grep or reading files. Name a symbol as Type.method, file:Name or file:line. " +
	"An answer's first line says if it is complete; a cut one ends with a cursor."

// MCPTool is one or more operations as an agent sees them. Every byte of it is
// paid for in every conversation, so it lists only the arguments that agents
// need; the operation's others are accepted too.
type MCPTool struct {
	Name        string
	Description string
	Params      []Param
	// route picks the operation, and removes from args what only served to pick it.
	route func(args Args) (op string, err error)
}

// Request returns the request for a call of the tool.
func (t *MCPTool) Request(arguments map[string]any) (Request, error) {
	args := Args{}
	maps.Copy(args, arguments)
	if t.route == nil {
		return Request{Op: t.Name, Args: args}, nil
	}
	op, err := t.route(args)
	return Request{Op: op, Args: args}, err
}

var (
	mcpSymbol = Param{Name: "symbol", Type: String, Required: true}
	mcpDepth  = Param{Name: "depth", Type: Integer}
	mcpIn     = Param{Name: "in", Type: String, Help: "path prefix"}
	mcpCursor = Param{Name: "cursor", Type: String}
)

var callersTool = &MCPTool{
	Name:        "callers",
	Description: "Who calls a symbol, also through interfaces. relation refs: every use; impls: implementations. brief: places only.",
	Params: []Param{
		mcpSymbol, {Name: "relation", Type: String, Choices: []string{"callers", "refs", "impls"}},
		mcpDepth, mcpIn, {Name: "brief", Type: Boolean}, mcpCursor,
	},
	route: func(args Args) (string, error) {
		relation := cmp.Or(args.String("relation"), "callers")
		delete(args, "relation")
		switch relation {
		case "callers":
		case "refs", "impls":
			delete(args, "depth")
		default:
			return "", Usagef("relation must be callers, refs or impls, not %q", relation)
		}
		return relation, nil
	},
}

var traceTool = &MCPTool{
	Name:        "trace",
	Description: "With symbol: what it calls. With from and to: the shortest call paths between them. With from alone (POST /login, a URL, topic or symbol): its flow across services.",
	Params:      []Param{{Name: "symbol", Type: String}, {Name: "from", Type: String}, {Name: "to", Type: String}, mcpDepth, mcpCursor},
	route: func(args Args) (string, error) {
		start, to := cmp.Or(args.String("from"), args.String("symbol")), args.String("to")
		if to == "" && (args.String("symbol") == "" || strings.HasPrefix(start, "/") || strings.Contains(start, " /")) {
			delete(args, "symbol")
			delete(args, "to")
			args["from"] = start
			return "flow", nil
		}
		delete(args, "from")
		delete(args, "symbol")
		delete(args, "to")
		if to == "" {
			args["symbol"] = start
			return "callees", nil
		}
		args["from"], args["to"] = start, to
		return "path", nil
	},
}

var showTool = &MCPTool{
	Name:        "show",
	Description: "Doc, source and effects of a symbol, or lines (file:10-40). behaviour: steps, SQL, HTTP and errors only.",
	Params:      []Param{mcpSymbol, {Name: "behaviour", Type: Boolean}, mcpCursor},
}

var statusTool = &MCPTool{
	Name:        "status",
	Description: "What is indexed, and what is not and why.",
}
