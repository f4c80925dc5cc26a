(preproc_include path: (_) @source) @import
(preproc_def name: (identifier) @name) @macro
(preproc_function_def name: (identifier) @name) @macro
(preproc_params) @ignore

(struct_specifier name: (_) @name body: (_)) @struct
(union_specifier name: (_) @name body: (_)) @struct
(enum_specifier name: (_) @name body: (_)) @enum
(enumerator name: (identifier) @name) @variant

; These names are whole declarators, which declarators.go takes apart.
(function_definition declarator: (_) @name) @function
(type_definition declarator: (_) @name) @type
(declaration declarator: (_) @name) @variable
(field_declaration declarator: (_) @name) @variable
(parameter_declaration declarator: (_) @name) @parameter
