package config

// Library describes a web framework, or a client of HTTP, RPC or a message broker.
// docs/flows.md gives the notation.
type Library struct {
	Name     string `toml:"name"`
	Language string `toml:"language"`
	// Protocol is "http" unless it says otherwise. Only ends of one protocol are linked.
	Protocol string `toml:"protocol"`
	// Packages are import paths, npm packages or crates, each with all inside it.
	Packages []string `toml:"packages"`
	// Types own the calls, or make what owns them; "-" is the package itself. None means any,
	// and a star at the end stands for any rest of a name.
	Types []string `toml:"types"`
	// Parameters are names that mark a parameter without a type as the library's.
	Parameters []string `toml:"parameters"`
	// Middleware is "later" or "earlier" if middleware reaches only such routes, and
	// "outer" if it reaches all and the last that is added runs first.
	Middleware string `toml:"middleware"`
	// Chains is set when adding a route returns the router, not the route.
	Chains bool `toml:"chains"`
	// KeepsSlash is set when the path "/" under the prefix "/a" is "/a/", not "/a".
	KeepsSlash bool `toml:"keeps_slash"`
	// Subtrees is set when a route whose path ends in a slash also answers all paths under it.
	Subtrees bool `toml:"subtrees"`
	// Method is that of a route which names none; by default it answers all.
	Method string `toml:"method"`
	// ReplacesPrefix is set when the prefix under which a router is mounted takes the place of its own.
	ReplacesPrefix bool `toml:"replaces_prefix"`
	// List is set where routes are items of lists, to the name of the list that a module offers.
	List string `toml:"list"`
	// Views say which methods of a class that is given as a handler answer what: "GET retrieve /<pk>/".
	Views []string `toml:"views"`
	// Calls say what each call does and what its arguments are: "route Get|Post(path, handler)".
	Calls []string `toml:"calls"`
}
