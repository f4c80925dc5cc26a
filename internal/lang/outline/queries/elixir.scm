(call target: (identifier) @ignore (arguments . (alias) @source) (#any-of? @ignore "alias" "import" "require" "use")) @import
(unary_operator operand: (call target: (identifier) @ignore) (#eq? @ignore "doc")) @doc
(unary_operator operand: (call target: (identifier) @head) (#any-of? @head "spec" "type" "typep" "moduledoc" "impl")) @ignore

(call target: (identifier) @ignore (arguments . (alias) @name) (#eq? @ignore "defmodule")) @module
(call target: (identifier) @ignore (arguments . (alias) @name) (#eq? @ignore "defprotocol")) @interface
(call target: (identifier) @ignore
  (arguments . [(identifier) @name (call target: (identifier) @name) (binary_operator left: (call target: (identifier) @name) operator: "when")])
  (#any-of? @ignore "def" "defp" "defdelegate" "defguard" "defguardp")) @function
(call target: (identifier) @ignore
  (arguments . [(identifier) @name (call target: (identifier) @name) (binary_operator left: (call target: (identifier) @name) operator: "when")])
  (#any-of? @ignore "defmacro" "defmacrop")) @macro
(call target: (identifier) @ignore (arguments . (string (quoted_content) @name)) (#eq? @ignore "test")) @test

(call target: [(identifier) @call (dot right: (identifier) @call)])
(binary_operator operator: "|>" right: (identifier) @call)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @value operator: "/"))
; A function is called with parentheses, so any other name is a variable.
(identifier) @ignore
