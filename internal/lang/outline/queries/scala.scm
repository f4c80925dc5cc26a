(package_clause name: (package_identifier) @package)
(arrow_renamed_identifier name: (identifier) @from alias: (identifier) @to)
(as_renamed_identifier name: (identifier) @from alias: (identifier) @to)
(import_declaration) @import @source

(class_definition name: (_) @name) @class
(object_definition name: (_) @name) @class
(trait_definition name: (_) @name) @trait
(enum_definition name: (_) @name) @enum
(simple_enum_case name: (_) @name) @variant
(full_enum_case name: (_) @name) @variant
(type_definition name: (type_identifier) @name) @type
(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function
(val_definition pattern: (identifier) @name) @variable
(var_definition pattern: (identifier) @name) @variable
(val_declaration name: (identifier) @name) @variable
(given_definition name: (_) @name) @variable
(class_parameter name: (identifier) @name) @field

(parameter name: (identifier) @local)
(binding name: (identifier) @local)
(lambda_expression parameters: (identifier) @local)

(extends_clause [(type_identifier) @extends (generic_type type: (type_identifier) @extends)])
(instance_expression [(type_identifier) @call (generic_type type: (type_identifier) @call)])
(call_expression function: [(identifier) @call (field_expression field: (identifier) @call)])
(infix_expression operator: (_) @call (#not-match? @call "^([-+*/%<>=!]=?|&&|[|][|]|->|::)$"))
(interpolated_string_expression interpolator: (identifier) @ignore)
