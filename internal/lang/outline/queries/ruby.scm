(call !receiver method: (identifier) @ignore arguments: (argument_list (string) @source)
  (#any-of? @ignore "require" "require_relative")) @import

(module name: (_) @name) @trait
(class name: (_) @name) @class
(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(assignment left: (constant) @name) @constant
(call !receiver method: (identifier) @ignore arguments: (argument_list (simple_symbol) @name)
  (#any-of? @ignore "attr_reader" "attr_writer" "attr_accessor")) @field
(call method: (identifier) @ignore arguments: (argument_list . (string (string_content) @name)) block: (_)
  (#any-of? @ignore "it" "test" "specify")) @test

(method_parameters (identifier) @local)
(block_parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(optional_parameter name: (identifier) @local)
(keyword_parameter name: (identifier) @local)
(splat_parameter name: (identifier) @local)
(block_parameter name: (identifier) @local)
(assignment left: (identifier) @local)

(superclass [(constant) @extends (scope_resolution name: (constant) @extends)])
(call !receiver method: (identifier) @ignore arguments: (argument_list (constant) @extends)
  (#any-of? @ignore "include" "extend" "prepend"))
(call receiver: [(constant) @call (scope_resolution name: (constant) @call)] method: (identifier) @ignore (#eq? @ignore "new"))
(call method: (identifier) @call)
; Callbacks and send name methods by symbols.
(simple_symbol) @value
