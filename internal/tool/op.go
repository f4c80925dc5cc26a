// Package tool declares each operation once: its name, arguments, result and
// text. The command line, MCP and HTTP are all made from [Ops] and [MCPTools],
// and all call [Run].
package tool

import (
	"context"
	"slices"
)

// Op is one operation.
type Op struct {
	// Name is the command. A space makes a subcommand: "export calls".
	Name    string
	Summary string
	// Examples are command lines, without the program's name.
	Examples []string
	// Params are the operation's own; see [Op.AllParams].
	Params []Param
	// Query is set for operations that answer from the index within a budget.
	Query bool
	// Budget is the default size of a query's answer in tokens, where it is not
	// the usual one.
	Budget int
	// Hidden is set for operations that serve other programs, and that the help leaves out.
	Hidden bool
	// Local is set for operations that need a working tree.
	Local bool
	Run   func(ctx context.Context, c *Call) (Result, error)
}

// Param is one argument. Its name is the flag's, and the key in [Args].
type Param struct {
	Name string
	Type ParamType
	Help string
	// Short is a letter that stands for a Boolean flag.
	Short string
	// Positional arguments are given in order, without a flag.
	Positional bool
	// Rest makes the last positional argument take all remaining words, joined by spaces.
	Rest     bool
	Required bool
	// Choices, if any, are the only values allowed.
	Choices []string
	// File marks a path on the caller's machine, which the command line makes absolute.
	File bool
	// Symbol marks a symbol's name, for completion.
	Symbol bool
	// Hidden marks an argument that serves other programs, and that has no flag.
	Hidden bool
}

// ParamType is the type of an argument, named as in JSON Schema.
type ParamType string

// The types of arguments.
const (
	String  ParamType = "string"
	Integer ParamType = "integer"
	Boolean ParamType = "boolean"
	// Strings is a flag that may be repeated.
	Strings ParamType = "array"
)

var queryParams = []Param{
	{Name: "in", Type: String, Help: "only results under this path, or in this sub-project"},
	{Name: "budget", Type: Integer, Help: "size of the answer, in tokens"},
	{Name: "cursor", Type: String, Help: "go on where a cut answer ended"},
	{Name: "all", Type: Boolean, Help: "no budget"},
	{Name: "require-complete", Type: Boolean, Help: "exit 1 unless the answer is complete"},
	{Name: "no-refresh", Type: Boolean, Help: "answer from the index as it is (also SEXTANT_NO_REFRESH=1)"},
}

// AllParams returns the operation's own arguments and those of every query.
func (op *Op) AllParams() []Param {
	if op.Query {
		return slices.Concat(op.Params, queryParams)
	}
	return op.Params
}

// Result is what an operation found. It is also its JSON form.
type Result interface {
	// Text is the answer for people and agents. It ends with a newline.
	Text() string
}

// Find returns the operation of that name, or nil.
func Find(name string) *Op {
	for _, op := range Ops() {
		if op.Name == name {
			return op
		}
	}
	return nil
}
