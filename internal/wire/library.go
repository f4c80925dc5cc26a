package wire

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/sextant-nav/sextant/internal/config"
)

//go:embed libraries/*.toml
var tables embed.FS

// library is a row of the table, with its calls parsed.
type library struct {
	config.Library
	rules []*rule
	// isRouter is set for a library whose values hold routes.
	isRouter bool
	// own is the container of a router that the repository declares itself.
	own string
}

// rule says what one call of a library does.
type rule struct {
	lib    *library
	action string
	names  []string
	args   []argument
}

// argument is what a rule expects in one position: a role, or an object with roles in its fields.
type argument struct {
	role               string
	key                string
	fields             []argument
	optional, repeated bool
}

// self is the name of a package itself, of its default export, and of calling a value.
const self = "-"

var (
	// routerActions have a router as their receiver.
	routerActions = strings.Fields("route group mount use")
	// annotationActions are those of decorators and attributes.
	annotationActions = strings.Fields("annotation controller guard listener")
	// valueActions say what a call gives. The others say what it does.
	valueActions = strings.Fields("group scope strip same env format join resolve either queue client url extend")
	actions      = slices.Concat(routerActions, annotationActions, valueActions,
		strings.Fields(`listen global versioning wrap providers pages autoload include part
			request settings publish subscribe bind exchange serve stub`))
	roles = strings.Fields(`_ path text method methods handler middleware router url base topic exchange queue service impl value
		kind version only except folder loader target`)

	callPattern  = regexp.MustCompile(`^(\w+) +(\S+?)\((.*)\)$`)
	tokenPattern = regexp.MustCompile(`\w+|\.\.\.|\S`)
)

var builtIn = sync.OnceValues(func() ([]*library, error) {
	names, err := fs.Glob(tables, "libraries/*.toml")
	if err != nil {
		return nil, err
	}
	var rows []config.Library
	for _, name := range names {
		var file struct{ Libraries []config.Library }
		table, err := tables.ReadFile(name)
		if err = cmp.Or(err, toml.Unmarshal(table, &file)); err != nil {
			return nil, fmt.Errorf("reading %s: %w", name, err)
		}
		rows = append(rows, file.Libraries...)
	}
	return parseLibraries(rows)
})

func parseLibraries(rows []config.Library) ([]*library, error) {
	var libraries []*library
	for _, row := range rows {
		if row.Name == "" || row.Language == "" || len(row.Packages) == 0 {
			return nil, fmt.Errorf("the library %q needs a name, a language and packages", row.Name)
		}
		lib := &library{Library: row}
		lib.Protocol = cmp.Or(row.Protocol, HTTP)
		for _, call := range row.Calls {
			r, err := parseRule(call)
			if err != nil {
				return nil, fmt.Errorf("the call %q of the library %s: %w", call, row.Name, err)
			}
			r.lib, lib.rules, lib.isRouter = lib, append(lib.rules, r), lib.isRouter || r.action == "route"
		}
		libraries = append(libraries, lib)
	}
	return libraries, nil
}

func parseRule(call string) (*rule, error) {
	m := callPattern.FindStringSubmatch(strings.TrimSpace(call))
	if m == nil {
		return nil, fmt.Errorf("write it like %q", "route Get|Post(path, handler)")
	}
	if !slices.Contains(actions, m[1]) {
		return nil, fmt.Errorf("it must start with one of %s", strings.Join(actions, ", "))
	}
	tokens := append(tokenPattern.FindAllString(m[3], -1), ")")
	args, rest, err := parseArguments(tokens, ")")
	if err == nil && len(rest) > 0 {
		err = fmt.Errorf("it has a %q too many", ")")
	}
	return &rule{action: m[1], names: strings.Split(m[2], "|"), args: args}, err
}

// parseArguments reads a list up to its closing token, and returns what follows that.
func parseArguments(tokens []string, closer string) (args []argument, rest []string, err error) {
	take := func(token string) bool {
		found := len(tokens) > 0 && tokens[0] == token
		if found {
			tokens = tokens[1:]
		}
		return found
	}
	for !take(closer) {
		var arg argument
		if len(tokens) > 1 && tokens[1] == ":" {
			arg.key, tokens = tokens[0], tokens[2:]
		}
		switch {
		case take("{"):
			if arg.fields, tokens, err = parseArguments(tokens, "}"); err != nil {
				return nil, nil, err
			}
		case len(tokens) > 0 && slices.Contains(roles, tokens[0]):
			arg.role, arg.key, tokens = tokens[0], cmp.Or(arg.key, tokens[0]), tokens[1:]
		default:
			return nil, nil, fmt.Errorf("expected %s or one of %s", closer, strings.Join(roles, ", "))
		}
		arg.optional, arg.repeated = take("?"), take("...")
		take(",")
		args = append(args, arg)
	}
	return args, tokens, nil
}

// holds reports whether an import, or the container of an ID, is in the library.
func (l *library) holds(module string) bool {
	module = strings.TrimPrefix(strings.TrimPrefix(module, "node:"), "@types/")
	return slices.ContainsFunc(l.Packages, func(pkg string) bool {
		rest, ok := strings.CutPrefix(module, pkg)
		return ok && (rest == "" || pkg != "" && (rest[0] == '/' || rest[0] == ':' || rest[0] == '.' && l.Language == "python"))
	})
}

// does reports whether the library has a rule for an action.
func (l *library) does(action string) bool {
	return slices.ContainsFunc(l.rules, func(r *rule) bool { return r.action == action })
}

// owns reports whether a type, or what makes one, has the library's calls.
func (l *library) owns(typeName string) bool {
	return len(l.Types) == 0 || slices.ContainsFunc(l.Types, func(t string) bool {
		prefix, isOpen := strings.CutSuffix(t, "*")
		return t == typeName || isOpen && strings.HasPrefix(typeName, prefix)
	})
}

// captures returns what the star in one of a rule's names stands for in a name.
func (r *rule) captures(name string) (string, bool) {
	for _, pattern := range r.names {
		prefix, suffix, _ := strings.Cut(pattern, "*")
		rest, hasPrefix := strings.CutPrefix(name, prefix)
		if middle, ok := strings.CutSuffix(rest, suffix); ok && hasPrefix && middle != "" && prefix != pattern {
			return middle, true
		}
	}
	return "", false
}

// spread returns the argument that a rule expects in each of n positions, or false if n cannot be.
func (r *rule) spread(n int) ([]argument, bool) {
	spare := n
	for _, arg := range r.args {
		if !arg.optional && !arg.repeated {
			spare--
		}
	}
	var expected []argument
	for _, arg := range r.args {
		switch {
		case arg.repeated:
			for ; spare > 0; spare-- {
				expected = append(expected, arg)
			}
		case !arg.optional:
			expected = append(expected, arg)
		case spare > 0:
			expected, spare = append(expected, arg), spare-1
		}
	}
	return expected, spare == 0
}
