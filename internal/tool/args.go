package tool

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Args are a request's arguments by name. Values are as JSON or flags give
// them; [Run] checks and converts them before an operation reads them.
type Args map[string]any

// MaxArgumentSize is the size in bytes of the longest text that an operation takes.
const MaxArgumentSize = 64 << 10

// String returns an argument, or "".
func (a Args) String(name string) string { s, _ := a[name].(string); return s }

// Int returns an argument, or the default when it was not given.
func (a Args) Int(name string, otherwise int) int {
	if n, ok := a[name].(int); ok {
		return n
	}
	return otherwise
}

// Bool returns an argument, or false.
func (a Args) Bool(name string) bool { b, _ := a[name].(bool); return b }

// Strings returns an argument, or nil.
func (a Args) Strings(name string) []string { s, _ := a[name].([]string); return s }

// checked returns the arguments in the types that the operation declares.
func (a Args) checked(op *Op) (Args, error) {
	params := op.AllParams()
	out := Args{}
	for name, value := range a {
		i := slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
		if i < 0 {
			return nil, Usagef("%s takes no argument %.100q", op.Name, name)
		}
		if value == nil {
			continue
		}
		p := params[i]
		converted, ok := convert(value, p.Type)
		if !ok {
			return nil, Usagef("%s: %s must be of type %s, not %.100s", op.Name, name, p.Type, fmt.Sprint(value))
		}
		if s, _ := converted.(string); len(s) > MaxArgumentSize {
			return nil, Usagef("%s: %s may be at most %d KiB long", op.Name, name, MaxArgumentSize>>10)
		} else if s != "" && len(p.Choices) > 0 && !slices.Contains(p.Choices, s) {
			return nil, Usagef("%s: %s must be one of %s, not %q", op.Name, name, strings.Join(p.Choices, ", "), s)
		}
		out[name] = converted
	}
	for _, p := range params {
		if p.Required && strings.TrimSpace(out.String(p.Name)) == "" {
			return nil, Usagef("%s needs a %s: %s", op.Name, p.Name, p.Help)
		}
	}
	if out.Int("budget", 1) < 1 {
		return nil, Usagef("the budget must be at least 1 token; for no budget, pass --all")
	}
	return out, nil
}

// convert accepts numbers and booleans as strings too, since models send them so.
func convert(value any, to ParamType) (any, bool) {
	switch v := value.(type) {
	case string:
		switch to {
		case Integer:
			n, err := strconv.Atoi(v)
			return n, err == nil
		case Boolean:
			b, err := strconv.ParseBool(v)
			return b, err == nil
		case Strings:
			return []string{v}, true
		}
		return v, true
	case float64:
		return int(v), to == Integer && v == math.Trunc(v) && math.Abs(v) <= math.MaxInt32
	case int:
		return v, to == Integer
	case bool:
		return v, to == Boolean
	case []string:
		return v, to == Strings
	case []any:
		list := make([]string, len(v))
		for i, item := range v {
			s, ok := item.(string)
			if !ok {
				return nil, false
			}
			list[i] = s
		}
		return list, to == Strings
	}
	return nil, false
}
